#include "planner/launches/ordered_pieces.h"

#include "planner/launches/bin_copies.h"
#include "planner/launches/excess.h"
#include "planner/launches/fold_pieces.h"
#include "planner/steps/split_scatter.h"
#include "shaders/kernels/arrange.h"

enum {
    // A sort for a few places is cut into pieces that each have so many elements for a place: the
    // first to fill the device, and the second at the least, which makes the next sort shorter.
    WANTED_PER_PLACE = 16,
    LEAST_PER_PLACE = 4,
    SHORTEST_SLOW_ROW = 1024,
    CACHE_PERIOD = 128, // elements
    CPU_SUBGROUPS_PER_UNIT = 4,
    GPU_INVOCATIONS_PER_UNIT = 1024,
};

// The most of the folded axis that leaves a launch room to index other axes too.
static int64_t longest_indexed(const struct step *step, const struct capabilities *capabilities)
{
    const struct step_axis *axis = &step->axes[step->axis_count - 1];
    int64_t longest = smaller(axis->extent, INT32_MAX / 4);
    for (int tensor = 0; tensor < step->tensor_count; tensor++)
        longest = smaller(longest, capabilities->max_span_bytes / 2 /
                                       type_facts[step->tensors[tensor].type].bytes /
                                       larger(magnitude(axis->strides[tensor]), 1));
    return larger(longest, 1);
}

// Each split of the blocks themselves takes another tensor, so their length is settled at once.
static vke_status choose_for_scan(const struct chooser *chooser, const struct step *step,
                                  struct choice preferred, struct step_parts *parts)
{
    if (step_size(step, true) == 1)
        return choose_arrangement(chooser, step, preferred);
    int axis = step->axis_count - 1;
    bool is_deep = is_too_deep(step, chooser->capabilities);
    struct fold_pieces pieces = {axis, step->axes[axis].extent};
    struct step *indexed = part_copy(&parts->each[0], step);
    if (is_deep)
        indexed->axes[axis].extent = pieces.length = longest_indexed(step, chooser->capabilities);
    // Too many rows are cut off later, and would only upset the estimate.
    for (struct excess excess; (excess = find_excess(indexed, chooser->capabilities)).axis >= 0;)
        indexed->axes[excess.axis].extent = excess.length;
    TRY(choose_arrangement(chooser, is_deep ? indexed : step, preferred));
    bool has_room = step->tensor_count < STEP_MAX_TENSORS;
    if (has_room || pieces.length > chooser->arrangement->fold_limit)
        choose_fold_pieces(chooser->arrangement, chooser->capabilities, indexed, &pieces);
    if (pieces.length == step->axes[axis].extent)
        return VKE_OK;
    if (!has_room)
        return fail(VKE_ERROR_LIMIT, "this scan reads too many operands for its length");
    // Neighbouring lanes walk neighbouring blocks, which must not all fall into one set of a cache.
    if (chooser->arrangement->kernel->loads == LOADS_TEXEL && pieces.length % CACHE_PERIOD == 0)
        pieces.length -= CACHE_PERIOD / 8;
    split_scan(step, pieces.length, is_deep || fastest_axis(step, 0) == axis, parts);
    return VKE_OK;
}

// Into pieces that the kernel takes, and enough of them for the device. On a GPU, neighbouring
// threads take turns at a row whose elements are neighbours.
static void split_to_select(const struct chooser *chooser, const struct step *step,
                            struct step_parts *parts)
{
    const struct capabilities *capabilities = chooser->capabilities;
    int64_t places = step_places(step), length = step_size(step, true),
            rows = step_size(step, false) / places;
    int64_t warp = loading_of(capabilities->fast_loads)->warp, turns = 1;
    int input = step_largest_tensor(step, formula_tensors(&step->body));
    if (length >= warp * LEAST_PER_PLACE * places &&
        fastest_axis(step, input) == step->axis_count - 1)
        turns = larger(warp, 1);
    int64_t team = warp > 0 ? 1 : capabilities->subgroup_size;
    int64_t wanted = capabilities->compute_units *
                     (warp > 0 ? GPU_INVOCATIONS_PER_UNIT : CPU_SUBGROUPS_PER_UNIT * team);
    int64_t blocks = larger(divide_up(length, turns * chooser->arrangement->fold_limit),
                            smaller(wanted / rows, length / (WANTED_PER_PLACE * places)) / turns);
    blocks = smaller(blocks > 1 ? round_up(blocks, team) : 1,
                     length / (turns * LEAST_PER_PLACE * places));
    if (blocks * turns > 1)
        split_selection(step, blocks, turns, parts);
}

// A few rows that are too short to share among a GPU's threads would each keep one of them for
// long.
static bool leaves_gpu_idle(const struct capabilities *capabilities, const struct step *step)
{
    int64_t places = step_places(step), length = step_size(step, true),
            warp = loading_of(capabilities->fast_loads)->warp;
    return length >= SHORTEST_SLOW_ROW && length < warp * LEAST_PER_PLACE * places &&
           step_size(step, false) / places < capabilities->compute_units * warp;
}

static vke_status choose_for_sort(const struct chooser *chooser, const struct step *step,
                                  struct choice preferred, struct step_parts *parts)
{
    enum value_type type = step->finish.nodes->type;
    int64_t places = step_places(step);
    if (places <= select_max_places(type) && !is_too_deep(step, chooser->capabilities) &&
        !leaves_gpu_idle(chooser->capabilities, step)) {
        TRY(choose_arrangement(chooser, step, preferred));
        split_to_select(chooser, step, parts);
        return VKE_OK;
    }
    int64_t length = step_size(step, true);
    if (length >= INT32_MAX / 2 && places > select_max_places(type))
        return fail(VKE_ERROR_LIMIT, "a row of %.3g elements is too long to sort", (double)length);
    int64_t blocks = divide_up(length, longest_indexed(step, chooser->capabilities));
    if (places <= select_max_places(type) && blocks > 1 &&
        length / blocks >= LEAST_PER_PLACE * places) {
        split_selection(step, blocks, 1, parts);
        return VKE_OK;
    }
    int bits = type_facts[type].uses & (USES_F64 | USES_I64) ? 64 : 32;
    split_sort(step,
               digits_for(chooser->capabilities, preferred.kernel, step_size(step, false) / places,
                          length, bits),
               parts);
    return VKE_OK;
}

// The bins keep their totals, so the pieces of a long fold just follow one another.
static vke_status choose_for_bins(const struct chooser *chooser, const struct step *step,
                                  struct choice preferred, struct step_parts *parts)
{
    TRY(choose_arrangement(chooser, step, preferred));
    int64_t length = step_size(step, true), limit = chooser->arrangement->fold_limit;
    if (length > limit) {
        struct excess excess = excess_along(step, longest_axis(step, true), length, limit);
        split_kept(step, excess.axis, excess.length, parts);
    }
    return VKE_OK;
}

// The last tensor tells how far a scatter has got.
static vke_status choose_for_scatter(const struct chooser *chooser, const struct step *step,
                                     struct choice preferred, struct step_parts *parts)
{
    const struct step_tensor *last = &step->tensors[step->tensor_count - 1];
    if (last->panel_elements > 0)
        return choose_arrangement(chooser, step, preferred);
    if (last->type != TYPE_I32) {
        split_segments(step, parts);
        return VKE_OK;
    }
    if (choose_bins(chooser->capabilities, step, preferred.kernel, parts) ||
        split_rows_of_cells(step, parts))
        return VKE_OK;
    // What is dropped has the cell after the last.
    int bits = 64 - __builtin_clzll((unsigned long long)step_places(step));
    split_scatter(
        step, digits_for(chooser->capabilities, preferred.kernel, 1, step_size(step, true), bits),
        parts);
    return VKE_OK;
}

vke_status choose_ordered_parts(const struct chooser *chooser, const struct step *step,
                                struct choice preferred, struct step_parts *parts)
{
    if (step->kind == STEP_SCAN)
        return choose_for_scan(chooser, step, preferred, parts);
    if (step->kind == STEP_SORT)
        return choose_for_sort(chooser, step, preferred, parts);
    if (is_too_deep(step, chooser->capabilities))
        return fail(VKE_ERROR_LIMIT,
                    "%s lie more than %.15g bytes apart, which is this device's limit",
                    step->kind == STEP_SCATTER ? "the elements or the cells of a scatter"
                                               : "the elements of a row to sort",
                    (double)chooser->capabilities->max_span_bytes);
    if (step->kind == STEP_SCATTER)
        return choose_for_scatter(chooser, step, preferred, parts);
    if (step->kind == STEP_BINS)
        return choose_for_bins(chooser, step, preferred, parts);
    if (step->kind != STEP_DIGITS)
        return choose_arrangement(chooser, step, preferred);
    split_digits(step, parts);
    return VKE_OK;
}
