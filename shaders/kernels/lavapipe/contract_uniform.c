// Arranges a step for contract_uniform.comp, with pack_uniform.comp before it where that pays.
#include "shaders/kernels/lavapipe/pack.h"
#include "shaders/kernels/lavapipe/result_view.h"
#include "shaders/kernels/lavapipe/tile_cost.h"

enum {
    MAX_BLOCKS = 256,      // so that neither level of the sum is long enough to lose accuracy
    SHORT_LEAD = 8,        // of the depth, which is unrolled whatever its length
    RAGGED_DEPTH = 32,     // unrolled, where no other divides the lead axis...
    LONG_LEAD_BLOCKS = 8,  // ...unless it is so long that a remainder does not count
    LARGE_WORK = 1 << 25,  // multiply-adds, for which a depth is worth a shader of its own...
    SHORT_LEAD_BLOCKS = 2, // ...if it is no longer than this
};

static int unrolled_instructions(const struct arrangement *arrangement, int depth)
{
    const struct tile *tile = arrangement->tile;
    return tile->rows * tile->run *
           (depth * arrangement->weights.body + arrangement->weights.finish + STORE_INSTRUCTIONS);
}

// A longer loop outgrows a CPU's cache of decoded instructions.
static int most_unrolled(const struct arrangement *arrangement, const struct rates *rates)
{
    int most = arrangement->tile->depth;
    while (most > 1 && unrolled_instructions(arrangement, most) > rates->code_limit / 3)
        most /= 2;
    return most;
}

// How many depths to unroll: a divisor of the lead axis where there is a good one. They are few, so
// that few sizes need a shader of their own, unless the step is large and its remainder would
// count.
static struct unrolling choose_depth(const struct arrangement *arrangement,
                                     const struct rates *rates, int64_t lead, bool is_large)
{
    int most = most_unrolled(arrangement, rates);
    if (lead <= most && (lead <= SHORT_LEAD || lead % 4 == 0 || is_large))
        return (struct unrolling){(int)lead};
    bool is_long = lead >= (int64_t)LONG_LEAD_BLOCKS * most;
    for (int depth = most; depth >= 8 && depth * (is_long ? 2 : 3) > most; depth -= 8)
        if (lead % depth == 0)
            return (struct unrolling){depth};
    if (is_large && lead <= (int64_t)SHORT_LEAD_BLOCKS * most) {
        int64_t depth = lead / divide_up(lead, most);
        return (struct unrolling){(int)depth, .head = (int)(lead % depth)};
    }
    int depth = is_long ? most : (int)smaller(most, RAGGED_DEPTH);
    while (depth > lead)
        depth /= 2;
    return (struct unrolling){depth, .has_remainder = lead % depth != 0};
}

// The lines of a short lead axis that one block takes: so many along another axis of the depth.
struct lines {
    int axis, count;
};

static struct lines choose_lines(const struct arrangement *arrangement, const struct rates *rates,
                                 const struct group *depth, int unrolled)
{
    struct lines best = {0, 1};
    if (unrolled > SHORT_LEAD || depth->axes[0].extent != unrolled || depth->rank == GROUP_MAX_RANK)
        return best;
    int most = most_unrolled(arrangement, rates) / unrolled;
    for (int axis = 1; axis < depth->rank; axis++)
        for (int count = best.count + 1; count <= most; count++)
            if (depth->axes[axis].extent % count == 0 && (count <= SHORT_LEAD || count % 8 == 0))
                best = (struct lines){axis, count};
    return best;
}

// The template steps along the lines by itself, with the strides of an axis of extent 1.
static void take_lines_out(struct launch *launch, struct lines lines)
{
    struct group *depth = &launch->groups[DEPTH];
    struct step_axis line = depth->axes[lines.axis], *blocks = &depth->axes[lines.axis];
    blocks->extent /= lines.count;
    for (int tensor = 0; tensor < STEP_MAX_TENSORS; tensor++)
        blocks->strides[tensor] *= lines.count;
    for (int place = blocks->extent > 1 ? depth->rank++ : lines.axis; place > 1; place--)
        depth->axes[place] = depth->axes[place - 1];
    line.extent = 1;
    depth->axes[1] = line;
    depth->padded_rank = (int)larger(depth->padded_rank, depth->rank);
    launch->reaches_as_step = true;
}

// Moves the axis along which `tensor` is fastest, if the group has it, to just after the lead.
static void follow_lead(struct step *step, int group, int tensor)
{
    int place = fastest_axis(step, tensor);
    if (place < 0 || step->axes[place].group != group)
        return;
    struct step_axis axis = step->axes[place];
    for (; place > 1 && step->axes[place - 2].group == group; place--)
        step->axes[place] = step->axes[place - 1];
    step->axes[place] = axis;
}

// An f16 is converted as fast in a run as alone, and a word of bf16 is taken apart by one
// instruction for each half. A run goes along the depth, or else across the rows of a tile, none of
// which may then overhang. `block` divides the depth's lead axis.
static void choose_left_access(struct launch *launch, const struct tile *tile, int block)
{
    enum { SHORTEST_RUN = 4 };
    const struct group *rows = &launch->groups[ROWS], *depth = &launch->groups[DEPTH];
    enum value_type type = launch->step->tensors[LEFT].type;
    bool is_along = launch_allows_wide(launch, depth, LEFT);
    bool runs_cross_rows = type == TYPE_F16 && !is_along &&
                           launch_allows_wide(launch, rows, LEFT) && tile->rows >= SHORTEST_RUN &&
                           rows->axes[0].extent % tile->rows == 0 && !launch->reads_exactly;
    bool is_in_runs =
        runs_cross_rows || (type == TYPE_F16 && is_along && depth->axes[0].extent >= SHORTEST_RUN &&
                            (block % launch->lanes == 0 || !launch->reads_exactly));
    bool is_in_words = type == TYPE_BF16 && is_along && block % 2 == 0 &&
                       launch_aligns_runs(launch, depth, LEFT, 2);
    launch->access[LEFT] = is_in_runs || is_in_words ? RUN_WIDE : RUN_STRIDED;
    launch_define(launch, "LEFT_IN_RUNS", is_in_runs);
    launch_define(launch, "RUNS_CROSS_ROWS", runs_cross_rows);
    launch_define(launch, "LEFT_IN_WORDS", is_in_words);
    launch_define(launch, "LOADS_NEVER_REPEAT", !is_in_runs);
}

static bool arrange_as(const struct step *step, const struct capabilities *capabilities,
                       struct preparation choice, struct arrangement *arrangement)
{
    const struct tile *tile = arrangement->tile;
    struct step *contraction = start_packed_contraction(step, choice, arrangement);
    // Each line of the cache is then used up soon, in the operands and in the result.
    for (int tensor = 0; tensor <= RIGHT; tensor++)
        for (int group = ROWS; group <= DEPTH; group++)
            follow_lead(contraction, group, tensor);
    struct launch *launch = add_packed_contraction(contraction, choice, capabilities,
                                                   "lavapipe/contract_uniform.comp", arrangement);
    struct group *columns = &launch->groups[COLUMNS], *depth = &launch->groups[DEPTH];
    launch->run = 1;
    launch_hold_others(launch);
    if (!choice.packs_right && !launch_allows_wide(launch, columns, RIGHT))
        return false;
    bool is_by_lane =
        choice.packs_right && columns->rank > 1 && columns->axes[0].extent % launch->lanes != 0;
    columns->width = is_by_lane ? 1 : launch->lanes;
    launch_choose_access(launch, columns, ~launch->early_tensors);
    launch->access[RIGHT] = RUN_WIDE;
    launch_note_words(launch, columns, RIGHT);
    launch->pairs_rows =
        tile->rows % 2 == 0 && launch_stores_neighbours(launch, &launch->groups[ROWS]);
    launch_define(launch, "ROWS_IN_PAIRS", launch->pairs_rows);
    launch_view_runs(launch, capabilities, columns);

    int64_t lead = depth->axes[0].extent;
    bool is_large = step_size(step, false) >= LARGE_WORK / step_size(step, true);
    struct unrolling unrolling = choose_depth(arrangement, rates_of(capabilities), lead, is_large);
    int unrolled = unrolling.depth;
    bool is_ragged = lead % unrolled != 0;
    depth->width = is_ragged ? INT32_MAX : unrolled;
    launch_define(launch, "TOTAL_BYTES", type_facts[step->finish.nodes[0].type].bytes);
    choose_left_access(launch, tile, is_ragged ? 1 : unrolled);
    launch_define(launch, "RIGHT_PART_BYTES",
                  has_parted_panels(&contraction->tensors[RIGHT], launch->lanes) *
                      type_facts[contraction->tensors[RIGHT].type].bytes / 2);
    launch_define(launch, "VECTORS", tile->run);
    launch_define(launch, "COLUMNS_BY_LANE", is_by_lane);
    launch_define(launch, "RUNS_ADJOIN",
                  columns->axes[0].extent % (tile->run * launch->lanes) == 0);
    launch_define(launch, "RIGHT_ADJOINS", columns->rank == 1 && !launch->reads_exactly);
    launch_define(launch, "DEPTH", unrolled);
    launch_define(launch, "DEPTH_HEAD", unrolling.head);
    launch_define(launch, "DEPTH_REMAINDER", unrolling.has_remainder);
    launch_define(launch, "ONE_LINE", is_ragged && depth->rank == 1);
    struct lines lines = choose_lines(arrangement, rates_of(capabilities), depth, unrolled);
    launch_define(launch, "DEPTH_LINES", lines.count);
    launch_define(launch, "ONE_BLOCK", group_size(depth) == (int64_t)unrolled * lines.count);
    struct passage passage = choose_passage(step, launch, capabilities);
    launch_add_passage(launch, tile, passage, choice.goes_down, capabilities);
    if (passage.fetched == 0)
        launch_straighten_tiles(launch, tile, capabilities);
    arrangement->fold_limit = (int64_t)MAX_BLOCKS * larger((int64_t)unrolled * lines.count, 4);
    if (passage.piece_depth > 0)
        arrangement->fold_limit = smaller(arrangement->fold_limit, passage.piece_depth);
    launch->unrolled = unrolled_instructions(
        arrangement, unrolled * lines.count + (unrolling.has_remainder ? 5 : unrolling.head));
    estimate_tiles(tile, capabilities, unrolling, lines.count, passage, launch);
    if (lines.count > 1)
        take_lines_out(launch, lines);
    return true;
}

bool arrange_contract_uniform(const struct step *step, const struct capabilities *capabilities,
                              struct arrangement *arrangement)
{
    struct part room;
    const struct step *contraction = as_contraction_with_held(&room, step);
    return contraction &&
           unrolled_instructions(arrangement, 2) <= rates_of(capabilities)->code_limit &&
           arrange_best_preparation(contraction, capabilities, arrangement, arrange_as);
}
