// Arranges a step for contract_texel.comp, with pack_texel.comp before it where that pays.
#include "shaders/kernels/lavapipe/pack.h"

enum {
    TRIP_INSTRUCTIONS = 5, // for each total, which every loop trip blends and moves through memory
    FAR_BYTES = 1024,      // between depths, beyond which a prefetcher no longer follows
    BLOCK_DEPTH = 256,     // summed on its own before it joins the total
    MAX_BLOCKS = 64,       // so that neither level of the sum is long enough to lose accuracy
    BAND_BYTES = 256 * 1024, // of the left operand, to stay in a core's own cache
};

// What a line of the cache costs when an operand is read directly: little where the depths lie
// close together, and a miss where they are far apart.
static double line_cost(const struct launch *launch, const struct rates *rates, int tensor)
{
    int64_t apart = magnitude(launch->groups[DEPTH].axes[0].strides[tensor]) *
                    type_facts[launch->step->tensors[tensor].type].bytes;
    return launch->step->tensors[tensor].panel_elements > 0
               ? 0
               : rates->missed_line * (apart < FAR_BYTES ? 0.25 : 1);
}

// For the tile's elements of both operands at one depth.
static double loading_cost(const struct launch *launch, const struct rates *rates, int rows)
{
    const struct group *depth = &launch->groups[DEPTH];
    int right_bytes =
        launch->threads * launch->run * type_facts[launch->step->tensors[RIGHT].type].bytes;
    double cost =
        line_cost(launch, rates, RIGHT) * (double)divide_up(right_bytes, CACHE_LINE_BYTES);
    if (magnitude(depth->axes[0].strides[LEFT]) != 1)
        cost += line_cost(launch, rates, LEFT) *
                (launch->groups[ROWS].axes[0].strides[LEFT] == 1 ? 1 : rows);
    else
        cost += rates->wide_byte * rows;
    return cost + rates->wide_byte * right_bytes +
           rows * (launch->access[LEFT] == RUN_WIDE ? access_cost(launch, rates, depth, 1U << LEFT)
                                                    : rates->load);
}

static void estimate(const struct tile *tile, const struct capabilities *capabilities,
                     bool stores_pairs, struct launch *launch)
{
    const struct rates *rates = rates_of(capabilities);
    const struct group *rows = &launch->groups[ROWS], *columns = &launch->groups[COLUMNS],
                       *depth = &launch->groups[DEPTH];
    double one_depth = tile->rows * launch->threads * tile->run / tile_speed(tile) *
                           instruction_cost(launch, rates, launch->weights.body) +
                       loading_cost(launch, rates, tile->rows);

    // Each trip of a loop, and each block, moves all the totals through memory.
    int64_t lead = depth->axes[0].extent, lines = group_size(depth) / lead;
    int64_t rest = lead % tile->depth, rest_trips = tile->depth >= 16 ? rest / 4 + rest % 4 : rest;
    int64_t trips = lines * (lead / tile->depth + rest_trips) + group_pieces(depth);
    double moving = (double)trips * TRIP_INSTRUCTIONS * rates->instruction *
                    widest_value_bytes(launch->step) / 4;
    double finishing =
        access_cost(launch, rates, axis_is_faster(rows->axes, columns->axes, 0) ? rows : columns,
                    ~launch->early_tensors) +
        instruction_cost(launch, rates, launch->weights.finish) - stores_pairs * rates->store / 2;
    double one_tile = (double)group_size(depth) * one_depth +
                      tile->rows * launch->threads * tile->run * (moving + finishing);
    launch_set_cost(launch, capabilities, (double)launch->workgroups * one_tile, group_size(depth));
}

static int unrolled_instructions(const struct arrangement *arrangement)
{
    const struct tile *tile = arrangement->tile;
    return tile->rows * tile->run *
           ((tile->depth + 2) * arrangement->weights.body + arrangement->weights.finish +
            STORE_INSTRUCTIONS);
}

// Each line of the depth ends in single trips, so one as short as a window's gives way to the
// longest.
static void lead_with_long_depth(struct step *step)
{
    enum { SHORT_LEAD = 8, LEAST_GAIN = 2 };
    struct step_axis *lead = NULL, *longest = NULL;
    for (struct step_axis *axis = step->axes; axis < step->axes + step->axis_count; axis++) {
        if (axis->group != DEPTH)
            continue;
        lead = lead ? lead : axis;
        longest = longest && longest->extent >= axis->extent ? longest : axis;
    }
    if (!lead || lead->extent >= SHORT_LEAD || longest->extent < LEAST_GAIN * lead->extent)
        return;
    struct step_axis first = *longest;
    for (; longest > lead; longest--)
        *longest = longest[-1];
    *lead = first;
}

static bool arrange_as(const struct step *step, const struct capabilities *capabilities,
                       struct preparation choice, struct arrangement *arrangement)
{
    if (choice.goes_down || choice.rows_follow_result)
        return false;
    const struct tile *tile = arrangement->tile;
    int columns = capabilities->subgroup_size * tile->run;
    struct step *contraction = start_packed_contraction(step, choice, arrangement);
    lead_with_long_depth(contraction);
    struct launch *launch = add_packed_contraction(contraction, choice, capabilities,
                                                   "lavapipe/contract_texel.comp", arrangement);
    struct group *column_axes = &launch->groups[COLUMNS], *depth = &launch->groups[DEPTH];
    launch_hold_others(launch);
    if (!choice.packs_right && !launch_allows_wide(launch, column_axes, RIGHT))
        return false;
    launch->access[RIGHT] = RUN_WIDE;
    if (choice.packs_left ||
        (tile->depth % launch->run == 0 && launch_allows_wide(launch, depth, LEFT)))
        launch->access[LEFT] = RUN_WIDE;
    column_axes->width = choice.packs_right ? 1 : columns;
    depth->width = BLOCK_DEPTH;
    launch_define(launch, "DEPTH", tile->depth);
    launch_define(launch, "DEPTH_REMAINDER", depth->axes[0].extent % tile->depth != 0);
    launch_define(launch, "ONE_BLOCK", group_pieces(depth) == 1);
    launch_define(launch, "LEFT_WIDE", launch->access[LEFT] == RUN_WIDE);
    bool pairs_columns = launch_stores_neighbours(launch, column_axes);
    bool pairs_rows = !pairs_columns && launch_stores_neighbours(launch, &launch->groups[ROWS]);
    launch_define(launch, "COLUMNS_IN_PAIRS", pairs_columns);
    launch_define(launch, "ROWS_IN_PAIRS", pairs_rows);

    int64_t panel_bytes =
        group_size(depth) * tile->rows * type_facts[launch->step->tensors[LEFT].type].bytes;
    contraction_set_tiles(launch, divide_up(group_size(&launch->groups[ROWS]), tile->rows),
                          divide_up(group_pieces(column_axes), columns / column_axes->width),
                          BAND_BYTES / panel_bytes);
    arrangement->fold_limit = MAX_BLOCKS * smaller(depth->axes[0].extent, BLOCK_DEPTH);
    launch->unrolled = unrolled_instructions(arrangement);
    estimate(tile, capabilities, pairs_columns || pairs_rows, launch);
    return true;
}

bool arrange_contract_texel(const struct step *step, const struct capabilities *capabilities,
                            struct arrangement *arrangement)
{
    struct part room;
    const struct step *contraction = as_contraction_with_held(&room, step);
    return contraction && arrangement->tile->rows % capabilities->subgroup_size == 0 &&
           unrolled_instructions(arrangement) <= rates_of(capabilities)->code_limit &&
           arrange_best_preparation(contraction, capabilities, arrangement, arrange_as);
}
