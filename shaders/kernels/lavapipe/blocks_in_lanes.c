// Arranges a step for blocks_in_lanes.comp.
#include "shaders/kernels/arrange.h"
#include "shaders/kernels/lavapipe/result_view.h"

#include <math.h>

enum { KEPT, BLOCK_AXES };

// Nanoseconds, fitted to a survey: for a lane's element, and for a trip beside finding its piece.
#define PICKING_TIME 0.25
#define TRIP_TIME 4
// On a load, for taking 16 bits out of a texel.
#define NARROW_TEXEL_FACTOR 2
// Leaves a near tie to the kernels whose shaders serve any shape.
#define FIXED_SHAPE_FACTOR 1.2

// Gives the block the folded axes, and those kept ones that fit. The lanes go along the first that
// does not. Returns how many results a block has.
static int64_t add_groups(struct launch *launch, int64_t most_results)
{
    const struct step *step = launch->step;
    struct group *kept = launch_add_axes(launch, step, false, 0), *block = launch_add_group(launch);
    block->rank = 1;
    for (int index = 0; index < step->axis_count; index++)
        if (step->axes[index].is_folded)
            block->axes[block->rank++] = step->axes[index];
    int64_t results = 1;
    int rank = 0;
    for (const struct step_axis *axis = kept->axes; axis < kept->axes + kept->rank; axis++) {
        if (axis->extent * results > most_results) {
            kept->axes[rank++] = *axis;
        } else {
            block->axes[block->rank++] = *axis;
            results *= axis->extent;
        }
    }
    kept->rank = rank;
    group_close(kept);
    kept->width = launch->lanes;
    block->axes[0] = kept->axes[0];
    block->axes[0].extent = 1;
    block->padded_rank = block->rank;
    block->is_fixed = true;
    return results;
}

static int64_t elements_in_block(const struct group *block, int tensor)
{
    int64_t elements = 1;
    for (int index = 0; index < block->rank; index++)
        elements *= block->axes[index].strides[tensor] != 0 ? block->axes[index].extent : 1;
    return elements;
}

// The strides must be short: a CPU fetches ahead only of small blocks, and a long stride, such as
// that between the rows of 3 by N, would take another shader for every N. A texel is wasted on
// blocks that lie among one another.
static bool suits_tensor(const struct launch *launch, int tensor)
{
    enum { LONGEST_STRIDE_BYTES = 224 };
    const struct step_tensor *facts = &launch->step->tensors[tensor];
    const struct group *block = &launch->groups[BLOCK_AXES];
    int64_t bytes = type_facts[facts->type].bytes, apart = block->axes[0].strides[tensor];
    bool suits = tensor_is_strided(facts) && bytes > 1 &&
                 (launch->lanes > 1 || apart == 0 || apart >= elements_in_block(block, tensor));
    for (const struct step_axis *axis = block->axes; axis < block->axes + block->rank; axis++)
        suits &=
            axis->strides[tensor] >= 0 && axis->strides[tensor] <= LONGEST_STRIDE_BYTES / bytes;
    return suits;
}

static bool are_neighbours(const struct group *block, int64_t results)
{
    int64_t next = 1;
    for (const struct step_axis *axis = block->axes + 1; axis < block->axes + block->rank; axis++)
        next *= axis->strides[0] == next ? axis->extent : 1;
    return next == results;
}

// Whether the results of each line of blocks start at a multiple of so many elements.
static bool lines_are_aligned(const struct launch *launch, int elements)
{
    const struct group *kept = &launch->groups[KEPT];
    bool is_aligned = tensor_is_aligned(&launch->step->tensors[0], elements);
    for (int index = 1; index < kept->rank; index++)
        is_aligned &= kept->axes[index].strides[0] % elements == 0;
    return is_aligned;
}

static bool pairs_results(const struct launch *launch, int64_t results)
{
    bool is_aligned =
        launch->groups[KEPT].axes[0].strides[0] % 2 == 0 && lines_are_aligned(launch, 2);
    return type_facts[launch->step->tensors[0].type].bytes <= 4 &&
           are_neighbours(&launch->groups[BLOCK_AXES], results) && (results % 2 == 1 || is_aligned);
}

// Blocks that adjoin are stored as vectors, in a straight launch. Complex results would take more
// shuffles than their scatters are worth.
static void straighten_blocks(struct launch *launch, const struct capabilities *capabilities,
                              int64_t results)
{
    const struct group *kept = &launch->groups[KEPT];
    enum value_type type = launch->step->tensors[0].type;
    if (!are_neighbours(&launch->groups[BLOCK_AXES], results) ||
        kept->axes[0].strides[0] != results || type_is_complex(type))
        return;
    int64_t moved = kept->axes[0].extent % kept->width * results;
    int bytes = type_facts[type].bytes, alignment = STRAIGHT_UNIT;
    while (alignment > bytes &&
           (moved * bytes % alignment != 0 || !lines_are_aligned(launch, alignment / bytes)))
        alignment /= 2;
    launch_go_straight(launch, capabilities, alignment, moved != 0);
}

// For one block. Where the lanes have neighbours, each of its elements has lines of its own.
static double moving_cost(const struct launch *launch, const struct rates *rates, int tensor)
{
    const struct group *block = &launch->groups[BLOCK_AXES];
    double elements = (double)elements_in_block(block, tensor),
           stride = (double)block->axes[0].strides[tensor],
           bytes = type_facts[launch->step->tensors[tensor].type].bytes;
    double loading = tensor == 0          ? 0
                     : launch->lanes == 1 ? rates->load * (bytes < 4 ? NARROW_TEXEL_FACTOR : 1)
                     : stride > 1         ? PICKING_TIME
                                          : PICKING_TIME / launch->lanes;
    return elements * (loading + (stride == 1 ? rates->missed_line / launch->lanes : 0)) +
           (stride > 0 ? rates->wide_byte * fmax(stride, elements) * bytes : 0);
}

static double turn_cost(const struct launch *launch, const struct rates *rates, int64_t results,
                        int64_t stores)
{
    double terms = (double)group_size(&launch->groups[BLOCK_AXES]);
    double lane =
        (double)stores * rates->store +
        instruction_cost(launch, rates,
                         terms * launch->weights.body + (double)results * launch->weights.finish);
    for (int tensor = 0; tensor < launch->step->tensor_count; tensor++)
        if (tensor_has_memory(&launch->step->tensors[tensor]))
            lane += moving_cost(launch, rates, tensor);
    return launch->lanes * lane + locate_cost(launch, rates, &launch->groups[KEPT]) +
           (launch->lanes > 1 ? TRIP_TIME : 0);
}

bool arrange_blocks_in_lanes(const struct step *step, const struct capabilities *capabilities,
                             struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    const struct tile *tile = arrangement->tile;
    int64_t length = step_size(step, true);
    if (length < 1 || length > tile->depth || step->axis_count >= GROUP_MAX_RANK)
        return false;
    struct launch *launch =
        arrangement_add(arrangement, step, capabilities, "lavapipe/blocks_in_lanes.comp");
    int64_t results = add_groups(launch, smaller(tile->columns, tile->repeat / length));
    for (int tensor = 0; tensor < step->tensor_count; tensor++) {
        if (!tensor_has_memory(&step->tensors[tensor]))
            continue;
        if (!suits_tensor(launch, tensor))
            return false;
        launch->access[tensor] = launch->lanes > 1 ? RUN_SPACED : RUN_STRIDED;
    }
    int term = launch->weights.body + __builtin_popcount(launch->early_tensors) * launch->lanes;
    launch->unrolled =
        (int)(results * (length * term + launch->weights.finish + STORE_INSTRUCTIONS));
    if (results == 1 || launch->groups[KEPT].axes[0].extent < launch->lanes ||
        launch->unrolled > rates->code_limit)
        return false;
    bool has_pairs = pairs_results(launch, results);
    launch_define(launch, "FOLD_LENGTH", (int)length);
    launch_define(launch, "RESULTS", (int)results);
    launch_define(launch, "PAIRS_RESULTS", has_pairs);
    arrangement->fold_limit = tile->depth;
    straighten_blocks(launch, capabilities, results);

    double turns = launch_deal_columns(launch, &launch->groups[KEPT], 1);
    launch_take_turns(launch, capabilities, results * length * launch->threads);
    double turn = turn_cost(launch, rates, results, has_pairs ? divide_up(results, 2) : results);
    launch_set_cost(launch, capabilities, turns * turn * FIXED_SHAPE_FACTOR, 0);
    return true;
}
