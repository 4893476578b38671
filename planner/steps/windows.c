#include "planner/steps/split.h"
#include "planner/steps/window_stretches.h"

enum {
    // Copying a whole window costs less than the further launches where it has fewer elements...
    LEAST_CUT_ELEMENTS = 1 << 16,
    // ...and less than ragged tiles where the step uses each of them more often.
    MOST_CUT_USES = 256,
    LONG_AXIS = 256, // is cut at multiples of the granule, which keeps its runs aligned
};

vke_status window_describe(struct arena *arena, const struct problem *problem,
                           const struct step *step, const int *labels, int tensor,
                           struct window *window)
{
    const struct problem_tensor *source =
        &problem->operands[step->tensors[tensor].storage - STORAGE_OPERANDS];
    int count = count_axes(step);
    *window = (struct window){tensor, .bracket_count = source->bracket_count};
    TRY(ARENA_NEW(arena, window->strides, count));
    TRY(ARENA_NEW(arena, window->brackets, source->bracket_count));
    for (const struct labelled_axis *axis = source->axes; axis < source->axes + source->axis_count;
         axis++) {
        const struct bracket *bracket = problem_bracket_of(source, axis->label);
        const struct labelled_axis *parts = bracket ? bracket->factors : axis;
        int64_t *sums = window->strides;
        if (bracket) {
            TRY(ARENA_NEW(arena, sums, count));
            struct window_bracket *own = &window->brackets[bracket - source->brackets];
            *own = (struct window_bracket){*bracket,
                                           problem->extents[axis->label],
                                           axis->stride,
                                           sums,
                                           problem->positions[bracket->positions].is_moved,
                                           bracket_is_narrow(problem, bracket)};
            own->facts.factors = NULL;
            own->facts.labels = (struct label_set){0};
        }
        for (int part = 0; part < (bracket ? bracket->factor_count : 1); part++)
            for (int index = 0; index < count; index++)
                if (labels[index] == parts[part].label &&
                    step_axis_at(step, index)->strides[tensor])
                    sums[index] += parts[part].stride;
    }
    return VKE_OK;
}

static struct box box_of_whole(const struct step *step)
{
    struct box box = {0};
    for (int index = 0; index < count_axes(step); index++)
        box.extents[index] = step_axis_at(step, index)->extent;
    return box;
}

static int64_t common_divisor(int64_t left, int64_t right)
{
    while (right != 0) {
        int64_t rest = left % right;
        left = right;
        right = rest;
    }
    return left;
}

struct stretch stretch_of(const struct window_bracket *bracket, const struct box *box, int count)
{
    struct stretch stretch = {bracket->facts.constant};
    for (int index = 0; index < count; index++) {
        int64_t factor = bracket->factors[index];
        stretch.first += factor * box->firsts[index];
        *(factor < 0 ? &stretch.low : &stretch.high) += factor * (box->extents[index] - 1);
        if (box->extents[index] > 1)
            stretch.step = common_divisor(stretch.step, magnitude(factor));
    }
    return (struct stretch){stretch.first, stretch.first + stretch.low,
                            stretch.first + stretch.high, larger(stretch.step, 1)};
}

bool strays(const struct window_bracket *bracket, const struct box *box, int count)
{
    struct stretch stretch = stretch_of(bracket, box, count);
    return bracket->is_moved || stretch.low < 0 || stretch.high >= bracket->extent;
}

bool window_moves(const struct window *window, int axis)
{
    bool moves = window->strides[axis] != 0;
    for (int number = 0; number < window->bracket_count; number++)
        moves |= window->brackets[number].factors[axis] != 0;
    return moves;
}

int64_t copy_size(const struct window *window, const struct box *box, int count,
                  bool is_by_brackets)
{
    int64_t size = 1;
    for (int index = 0; index < count; index++)
        if (is_by_brackets ? window->strides[index] != 0 : window_moves(window, index))
            size = saturating_product(size, box->extents[index]);
    for (int number = 0; is_by_brackets && number < window->bracket_count; number++) {
        struct stretch stretch = stretch_of(&window->brackets[number], box, count);
        size = saturating_product(size, (stretch.high - stretch.low) / stretch.step + 1);
    }
    return size;
}

static bool pays_to_cut(const struct step *step, const struct window *window, const struct box *box)
{
    int count = count_axes(step);
    double size =
        (double)smaller(copy_size(window, box, count, true), copy_size(window, box, count, false));
    bool is_moved = false;
    for (int number = 0; number < window->bracket_count; number++)
        is_moved |= window->brackets[number].is_moved;
    return !is_moved && size >= LEAST_CUT_ELEMENTS &&
           (double)step_size(step, false) * (double)step_size(step, true) <= MOST_CUT_USES * size;
}

// Finds the kept axis that moves a bracket the furthest, and the part of it in which the bracket
// stays within. Returns -1 if there is none.
static int find_interior(const struct step *step, const struct window_bracket *bracket,
                         struct box box, int64_t *first, int64_t *end)
{
    int axis = -1;
    int64_t furthest = 0;
    for (int index = 0; index < step->axis_count; index++) {
        int64_t distance = magnitude(bracket->factors[index]) * (box.extents[index] - 1);
        if (!step->axes[index].is_folded && distance > furthest) {
            axis = index;
            furthest = distance;
        }
    }
    if (axis < 0)
        return -1;
    int64_t factor = bracket->factors[axis], extent = box.extents[axis];
    box.extents[axis] = 1;
    struct stretch rest = stretch_of(bracket, &box, count_axes(step));
    // How far it lies before the side at which it enters, and how far from that at which it leaves.
    int64_t before = factor > 0 ? -rest.low : rest.high - (bracket->extent - 1),
            room = factor > 0 ? bracket->extent - rest.high : rest.low + 1;
    int64_t granule = extent >= LONG_AXIS ? GRANULE : 1;
    *first = round_up(divide_up(larger(before, 0), magnitude(factor)), granule);
    *end = divide_up(larger(room, 0), magnitude(factor));
    *end = *end >= extent ? extent : *end / granule * granule;
    return *first < *end ? axis : -1;
}

static vke_status add_box(struct arena *arena, struct box box, int axis, int64_t first, int64_t end,
                          struct box **boxes, int *box_count)
{
    if (first == end)
        return VKE_OK;
    box.firsts[axis] += first;
    box.extents[axis] = end - first;
    TRY(ARENA_GROW(arena, *boxes, *box_count));
    (*boxes)[(*box_count)++] = box;
    return VKE_OK;
}

vke_status windows_cut(struct arena *arena, const struct step *step, const struct window *windows,
                       int window_count, struct box **boxes, int *box_count)
{
    struct box whole = box_of_whole(step), inner = whole;
    *boxes = NULL;
    *box_count = 0;
    for (const struct window *window = windows; window < windows + window_count; window++) {
        for (int number = 0; number < window->bracket_count; number++) {
            int64_t first = 0, end = 0;
            int axis = find_interior(step, &window->brackets[number], inner, &first, &end);
            if (axis < 0 || !pays_to_cut(step, window, &whole))
                continue;
            TRY(add_box(arena, inner, axis, 0, first, boxes, box_count));
            TRY(add_box(arena, inner, axis, end, inner.extents[axis], boxes, box_count));
            inner.firsts[axis] += first;
            inner.extents[axis] = end - first;
        }
    }
    TRY(ARENA_GROW(arena, *boxes, *box_count));
    (*boxes)[(*box_count)++] = inner;
    return VKE_OK;
}

void box_narrow(const struct box *box, const struct window *windows, int window_count,
                struct step *step)
{
    for (int index = 0; index < step->axis_count; index++) {
        for (const struct window *window = windows; window < windows + window_count; window++)
            step->axes[index].strides[window->tensor] = window->strides[index];
        step_narrow(step, index, box->firsts[index], box->extents[index]);
    }
}
