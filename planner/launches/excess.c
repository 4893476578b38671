#include "planner/launches/excess.h"

#include "planner/steps/split.h"

enum {
    MAX_COUNT = 1 << 30, // of kept or folded elements in a launch, which counts in 31 bits
    // Of one axis at a time. The axes then take turns, and the pieces stay compact for the caches.
    MAX_PIECES = 32,
};

static bool may_cut(const struct step *step, const struct step_axis *axis)
{
    return !step_has_order(step) || (!axis->is_folded && axis->place_stride == 0);
}

int longest_axis(const struct step *step, bool is_folded)
{
    int longest = -1;
    for (int index = 0; index < step->axis_count; index++)
        if (step->axes[index].is_folded == is_folded && step->axes[index].place_stride == 0 &&
            (longest < 0 || step->axes[index].extent > step->axes[longest].extent))
            longest = index;
    return longest;
}

struct excess excess_along(const struct step *step, int axis, int64_t size, int64_t limit)
{
    int64_t count = 2;
    while (count < MAX_PIECES && size / count > limit)
        count *= 2;
    return (struct excess){axis, split_length(step->axes[axis].extent, count)};
}

static int64_t width_of(struct reach reach)
{
    return reach.high - reach.low;
}

bool is_too_deep(const struct step *step, const struct capabilities *capabilities)
{
    bool is_deep =
        step_has_order(step) && larger(step_size(step, true), step_places(step)) > MAX_COUNT;
    for (int tensor = 0; tensor < step->tensor_count; tensor++) {
        int64_t limit = capabilities->max_span_bytes / type_facts[step->tensors[tensor].type].bytes;
        int64_t width = width_of(axes_reach(step->depths, step->inner_count, tensor));
        is_deep |= width > limit / 2;
        for (const struct step_axis *axis = step->axes; axis < step->axes + step->axis_count;
             axis++)
            width += may_cut(step, axis) ? 0 : width_of(axes_reach(axis, 1, tensor));
        is_deep |= width >= limit;
    }
    for (int inner = 0; inner < step->inner_count; inner++)
        is_deep |= step->depths[inner].extent > MAX_COUNT;
    return is_deep;
}

// Among the axes that may be cut, the one along which the tensor reaches furthest.
static int widest_axis(const struct step *step, int tensor)
{
    int widest = 0;
    int64_t most = -1;
    for (int index = 0; index < step->axis_count; index++) {
        int64_t own = width_of(axes_reach(&step->axes[index], 1, tensor));
        if (may_cut(step, &step->axes[index]) && own > most) {
            widest = index;
            most = own;
        }
    }
    return widest;
}

struct excess find_excess(const struct step *step, const struct capabilities *capabilities)
{
    bool is_deep = is_too_deep(step, capabilities);
    for (int tensor = 0; !is_deep && tensor < step->tensor_count; tensor++) {
        int64_t width = width_of(step_reach(step, tensor));
        int64_t limit = capabilities->max_span_bytes / type_facts[step->tensors[tensor].type].bytes;
        if (width >= limit)
            return excess_along(step, widest_axis(step, tensor), width, limit);
    }
    for (int is_folded = 0; is_folded < (step_has_order(step) ? !is_deep : 2); is_folded++)
        if (step_size(step, is_folded) > MAX_COUNT)
            return excess_along(step, longest_axis(step, is_folded), step_size(step, is_folded),
                                MAX_COUNT);
    return (struct excess){-1};
}

struct excess find_view_excess(const struct step *step, const struct capabilities *capabilities)
{
    const struct excess none = {-1};
    int64_t bytes = type_facts[step->tensors[0].type].bytes, width = width_of(step_reach(step, 0)),
            limit = (capabilities->max_view_bytes - 2 * BINDING_ALIGNMENT) / bytes;
    if ((step->kind != STEP_MAP && step->kind != STEP_BROADCAST) || bytes == 1 || width < limit ||
        capabilities->min_view_bytes >= capabilities->max_view_bytes ||
        step_tensor_footprint(step, 0) < width / 2)
        return none;
    struct excess excess = excess_along(step, widest_axis(step, 0), width, limit);
    const struct step_axis *axis = &step->axes[excess.axis];
    for (int tensor = 1; tensor < step->tensor_count; tensor++)
        if (axis->strides[tensor] != 0 && widest_axis(step, tensor) != excess.axis)
            return none;
    return axis->is_folded || excess.length >= axis->extent ? none : excess;
}
