// Splits steps that one launch cannot take, or cannot take well. Kernels know nothing of this: the
// parts of a split fold are ordinary steps that store partial results, and another step folds
// those. Each level of recursion at least halves a step. NOLINTBEGIN(misc-no-recursion)
#include "planner/schedule.h"
#include "runtime/numbers.h"

#include <stdlib.h>

enum {
    MAX_COUNT = 1 << 30,    // of kept or folded elements in a launch, which counts in 31 bits
    MAX_LAUNCHES = 1 << 19, // in a plan, which holds each of them in host memory
};

// Steps are too large to keep several on the stack at each level.
struct parts {
    struct step folding, piece, combining;
    struct node combining_nodes[STEP_MAX_NODES];
};

static void narrow_axis(struct step *step, int axis, int64_t first, int64_t extent)
{
    for (int tensor = 0; tensor < step->tensor_count; tensor++)
        step->tensors[tensor].offset += first * step->axes[axis].strides[tensor];
    step->axes[axis].extent = extent;
}

static int64_t first_half(int64_t extent)
{
    return round_up(extent / 2, cut_granule(extent / 2));
}

// `folded_apart` is how far apart the two results lie when the axis is a folded one.
static vke_status schedule_halves(struct scheduler *scheduler, struct step *step, int axis,
                                  int64_t folded_apart)
{
    struct step *first = malloc(sizeof *first);
    if (!first)
        return fail_host_memory();
    int64_t extent = step->axes[axis].extent, half = first_half(extent);
    *first = *step;
    narrow_axis(first, axis, 0, half);
    vke_status status = schedule_step(scheduler, first);
    free(first);
    TRY(status);
    narrow_axis(step, axis, half, extent - half);
    step->tensors[0].offset += folded_apart;
    return schedule_step(scheduler, step);
}

static int longest_axis(const struct step *step, bool is_folded)
{
    int longest = -1;
    for (int index = 0; index < step->axis_count; index++)
        if (step->axes[index].is_folded == is_folded &&
            (longest < 0 || step->axes[index].extent > step->axes[longest].extent))
            longest = index;
    return longest;
}

vke_status schedule_kept_halves(struct scheduler *scheduler, struct step *step)
{
    return schedule_halves(scheduler, step, longest_axis(step, false), 0);
}

// The axis to halve so that the step comes closer to 32-bit indexing, or -1 if it is within it.
static int oversized_axis(const struct step *step, const struct capabilities *capabilities)
{
    for (int tensor = 0; tensor < step->tensor_count; tensor++) {
        struct reach reach = axes_reach(step->axes, step->axis_count, tensor);
        if (reach.high - reach.low <
            capabilities->max_span_bytes / type_facts[step->tensors[tensor].type].bytes)
            continue;
        int widest = 0;
        for (int index = 1; index < step->axis_count; index++) {
            struct reach own = axes_reach(&step->axes[index], 1, tensor);
            struct reach best = axes_reach(&step->axes[widest], 1, tensor);
            widest = own.high - own.low > best.high - best.low ? index : widest;
        }
        return widest;
    }
    if (step_size(step, false) > MAX_COUNT)
        return longest_axis(step, false);
    return step_size(step, true) > MAX_COUNT ? longest_axis(step, true) : -1;
}

bool step_fits_launch(const struct step *step, const struct capabilities *capabilities)
{
    return oversized_axis(step, capabilities) < 0;
}

// Orders the axes from the fastest to the slowest: the kept by the output, the folded by the input
// that spans the most.
static void sort_axes(struct step *step)
{
    int input = 0;
    int64_t widest = -1;
    for (int tensor = 1; tensor < step->tensor_count; tensor++) {
        struct reach reach = axes_reach(step->axes, step->axis_count, tensor);
        if (formula_body_tensors(&step->formula) >> tensor & 1 && reach.high - reach.low > widest) {
            input = tensor;
            widest = reach.high - reach.low;
        }
    }
    for (int index = 1; index < step->axis_count; index++) {
        struct step_axis axis = step->axes[index];
        int place = index;
        for (; place > 0; place--) {
            const struct step_axis *before = &step->axes[place - 1];
            if (axis.is_folded == before->is_folded
                    ? !axis_is_faster(&axis, before, axis.is_folded ? input : 0)
                    : axis.is_folded)
                break;
            step->axes[place] = *before;
        }
        step->axes[place] = axis;
    }
}

// Derives from a sorted step one that only folds, into `partials`, and one that folds `count` such
// results and finishes.
static void separate(const struct step *step, struct step_tensor partials, int64_t count,
                     struct parts *parts)
{
    int fold = formula_find_fold(&step->formula);
    int body_tensors = __builtin_popcount(formula_body_tensors(&step->formula));
    struct step *folding = &parts->folding, *combining = &parts->combining;
    *folding = *step;
    folding->formula.count = fold + 1;
    folding->tensor_count = 1 + body_tensors;
    folding->tensors[0] = partials;
    folding->partial_bytes += step_size(step, false) * count * type_facts[partials.type].bytes;

    struct node *nodes = parts->combining_nodes;
    *combining = (struct step){.formula = {nodes, 1 + step->formula.count - fold},
                               .tensor_count = 1 + step->tensor_count - body_tensors,
                               .tensors = {step->tensors[0], partials}};
    nodes[0] = (struct node){.kind = NODE_OPERAND, .type = partials.type, .slot = 1};
    for (int index = 1; index < combining->formula.count; index++) {
        nodes[index] = step->formula.nodes[fold + index - 1];
        nodes[index].slot -= nodes[index].kind == NODE_OPERAND ? body_tensors - 1 : 0;
        for (int place = 0; place < nodes[index].argument_count; place++)
            nodes[index].arguments[place] =
                index == 1 ? 0 : nodes[index].arguments[place] - fold + 1;
    }
    for (int tensor = 2; tensor < combining->tensor_count; tensor++)
        combining->tensors[tensor] = step->tensors[tensor + body_tensors - 1];

    int64_t stride = 1;
    for (int index = 0; index < step->axis_count && !step->axes[index].is_folded; index++) {
        const struct step_axis *axis = &step->axes[index];
        struct step_axis *kept = &combining->axes[combining->axis_count++];
        *kept = (struct step_axis){axis->extent, {axis->strides[0], stride}};
        folding->axes[index].strides[0] = stride;
        for (int tensor = 2; tensor < combining->tensor_count; tensor++) {
            kept->strides[tensor] = axis->strides[tensor + body_tensors - 1];
            folding->axes[index].strides[tensor + body_tensors - 1] = 0;
        }
        stride *= axis->extent;
    }
    combining->axes[combining->axis_count++] = (struct step_axis){count, {0, stride}, true};
}

static vke_status schedule_kept_pieces(struct scheduler *scheduler, struct cut cut,
                                       struct parts *parts)
{
    struct step *folding = &parts->folding, *whole = &parts->piece;
    int64_t extent = folding->axes[cut.axis].extent, piece_stride = step_size(folding, false);
    int64_t stride = piece_stride * divide_up(extent, cut.length);
    for (int index = cut.axis + 1; index < folding->axis_count; index++) {
        folding->axes[index].is_folded = false;
        folding->axes[index].strides[0] = stride;
        stride *= folding->axes[index].extent;
    }
    *whole = *folding;
    struct step_axis *pieces = &whole->axes[whole->axis_count++];
    *pieces = (struct step_axis){extent / cut.length, {piece_stride}};
    for (int tensor = 1; tensor < whole->tensor_count; tensor++)
        pieces->strides[tensor] = whole->axes[cut.axis].strides[tensor] * cut.length;
    whole->axes[cut.axis].extent = cut.length;
    TRY(schedule_step(scheduler, whole));

    if (extent % cut.length == 0)
        return VKE_OK;
    narrow_axis(folding, cut.axis, extent - extent % cut.length, extent % cut.length);
    folding->tensors[0].offset += extent / cut.length * piece_stride;
    return schedule_step(scheduler, folding);
}

static vke_status schedule_cut(struct scheduler *scheduler, struct step *step, struct cut cut)
{
    int64_t kept = step_size(step, false),
            count = divide_up(step->axes[cut.axis].extent, cut.length);
    for (int index = cut.axis + 1; cut.keeps_pieces && index < step->axis_count; index++)
        count *= step->axes[index].extent;
    struct step_tensor partials = {step->formula.nodes[formula_find_fold(&step->formula)].type};
    int64_t room = smaller(MAX_PARTIAL_BYTES, scheduler->capabilities->heap_bytes / 16);
    if (kept > 1 && saturating_product(kept, count) > room / type_facts[partials.type].bytes)
        return schedule_kept_halves(scheduler, step);

    TRY(scratch_take(&scheduler->scratch, kept * count, &partials));
    struct parts *parts = malloc(sizeof *parts);
    if (!parts)
        return fail_host_memory();
    separate(step, partials, count, parts);
    vke_status status = cut.keeps_pieces
                            ? schedule_kept_pieces(scheduler, cut, parts)
                            : schedule_halves(scheduler, &parts->folding, cut.axis, kept);
    if (status == VKE_OK)
        status = schedule_step(scheduler, &parts->combining);
    free(parts);
    scratch_give_back(&scheduler->scratch, partials);
    return status;
}

vke_status schedule_step(struct scheduler *scheduler, struct step *step)
{
    int64_t least_parts = saturating_product(divide_up(step_size(step, false), MAX_COUNT),
                                             divide_up(step_size(step, true), MAX_COUNT));
    // Each part of a long fold takes two launches, and a third to be combined.
    if (step_size(step, true) > MAX_COUNT)
        least_parts = saturating_product(least_parts, 3);
    if (least_parts > MAX_LAUNCHES - scheduler->plan->launch_count)
        return fail(VKE_ERROR_LIMIT, "the plan would be beyond the limit of %d kernel launches",
                    MAX_LAUNCHES);
    step_normalise(step);
    sort_axes(step);
    int axis = oversized_axis(step, scheduler->capabilities);
    if (axis >= 0 && !step->axes[axis].is_folded)
        return schedule_halves(scheduler, step, axis, 0);
    if (formula_find_spread(&step->formula) >= 0)
        return schedule_spreading(scheduler, step);
    if (axis >= 0)
        return schedule_cut(scheduler, step,
                            (struct cut){axis, divide_up(step->axes[axis].extent, 2)});

    TRY(choose_arrangement(scheduler, step));
    struct cut cut;
    return choose_cut(scheduler, step, &cut) ? schedule_cut(scheduler, step, cut)
                                             : emit_arrangement(scheduler);
}
// NOLINTEND(misc-no-recursion)
