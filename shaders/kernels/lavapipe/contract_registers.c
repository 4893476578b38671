// Arranges a step for contract_registers.comp, with pack.comp before it where that pays.
#include "shaders/kernels/contract.h"
#include "shaders/kernels/lavapipe/pack.h"

#include <math.h>

enum {
    TRIP_INSTRUCTIONS = 5, // for each total, which every loop trip blends and moves through memory
    STORE_INSTRUCTIONS = 12,      // for each, as lavapipe stores lane by lane
    SPARE_REGISTERS = 4,          // for the operands on their way to the totals
    FAR_BYTES = 1024,             // between depths, beyond which a prefetcher no longer follows
    NEGLIGIBLE_BYTES = 64 * 1024, // of panels, which even the smallest product may take
    BLOCK_DEPTH = 256,            // summed on its own before it joins the total
    MAX_BLOCKS = 64,         // so that neither level of the sum is long enough to lose accuracy
    BAND_BYTES = 256 * 1024, // of the left operand, to stay in a core's own cache
};

// Which operand is the left one, and which are packed.
struct preparation {
    bool is_exchanged, packs_left, packs_right;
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
    if (launch->loading == &uniform_loading)
        return cost;
    return cost + rates->wide_byte * right_bytes +
           rows * (launch->access[LEFT] == RUN_WIDE ? access_cost(launch, rates, depth, 1U << LEFT)
                                                    : rates->load);
}

// For the tile's arithmetic at one depth.
static double folding_cost(const struct launch *launch, const struct capabilities *capabilities,
                           const struct tile *tile)
{
    double cost = tile->rows * launch->threads * tile->run / tile_speed(tile) *
                  instruction_cost(launch, rates_of(capabilities), launch->weights.body);
    // Uniform loads pay off only while the totals stay in registers. Where there are more than 16
    // of those, they are twice as wide too.
    int registers = capabilities->vector_registers, words = widest_value_bytes(launch->step) / 4;
    int needed = tile->rows * tile->run * (registers > 16 ? (words + 1) / 2 : words);
    return launch->loading == &uniform_loading && needed > registers - SPARE_REGISTERS ? 2 * cost
                                                                                       : cost;
}

static void estimate(const struct tile *tile, const struct capabilities *capabilities,
                     struct launch *launch)
{
    const struct rates *rates = rates_of(capabilities);
    const struct group *rows = &launch->groups[ROWS], *columns = &launch->groups[COLUMNS],
                       *depth = &launch->groups[DEPTH];
    double one_depth =
        folding_cost(launch, capabilities, tile) + loading_cost(launch, rates, tile->rows);

    // Each trip of a loop, and each block, moves all the totals through memory.
    int64_t lead = depth->axes[0].extent, lines = group_size(depth) / lead;
    int64_t rest = lead % tile->depth, rest_trips = tile->depth >= 16 ? rest / 4 + rest % 4 : rest;
    int64_t trips = lines * (lead / tile->depth + rest_trips) + group_pieces(depth);
    double moving = (double)trips * TRIP_INSTRUCTIONS * rates->instruction *
                    widest_value_bytes(launch->step) / 4;
    double finishing =
        access_cost(launch, rates, axis_is_faster(rows->axes, columns->axes, 0) ? rows : columns,
                    ~launch->early_tensors) +
        instruction_cost(launch, rates, launch->weights.finish);
    double one_tile = (double)group_size(depth) * one_depth +
                      tile->rows * launch->threads * tile->run * (moving + finishing);
    launch_set_cost(launch, capabilities, (double)launch->workgroups * one_tile, group_size(depth));
}

// Scratch memory stays within the size of the operands and the result.
static bool panels_fit(const struct step *step, const struct capabilities *capabilities,
                       const struct launch *launch)
{
    double room = -(double)step->partial_bytes, taken = 0;
    for (int tensor = step->partial_bytes > 0; tensor <= RIGHT; tensor++) {
        int64_t bytes = launch->step->tensors[tensor].panel_elements *
                        type_facts[launch->step->tensors[tensor].type].bytes;
        if (bytes > smaller(capabilities->max_span_bytes, capabilities->max_allocation_bytes))
            return false;
        taken += (double)bytes;
        room +=
            (double)step_tensor_size(step, tensor) * type_facts[step->tensors[tensor].type].bytes;
    }
    return taken <= fmax(room, NEGLIGIBLE_BYTES);
}

static int unrolled_instructions(const struct arrangement *arrangement)
{
    const struct tile *tile = arrangement->tile;
    return tile->rows * tile->run *
           ((tile->depth + 2) * arrangement->weights.body + arrangement->weights.finish +
            STORE_INSTRUCTIONS);
}

// Returns the contraction, which is the last of the parts.
static struct step *take_apart(const struct step *step, struct preparation choice, int rows,
                               int columns, struct step_parts *parts)
{
    parts->count = parts->temporary_count = 0;
    struct step *contraction = contraction_copy(
        &parts->each[choice.packs_left + choice.packs_right], step, choice.is_exchanged);
    bool left_leads_depth = contraction->axes[fastest_axis(contraction, LEFT)].is_folded;
    const int by[] = {0, left_leads_depth || choice.packs_left ? 0 : LEFT,
                      choice.packs_right ? 0 : RIGHT,
                      left_leads_depth || !choice.packs_left ? LEFT : RIGHT};
    axes_sort(contraction->axes, contraction->axis_count, by);
    if (choice.packs_left)
        pack_operand(parts, parts_next(parts), contraction, LEFT, rows);
    if (choice.packs_right)
        pack_operand(parts, parts_next(parts), contraction, RIGHT, columns);
    return &parts_next(parts)->step;
}

static bool arrange_as(const struct step *step, const struct capabilities *capabilities,
                       struct preparation choice, struct arrangement *arrangement)
{
    const struct tile *tile = arrangement->tile;
    int columns = capabilities->subgroup_size * tile->run;
    const struct step *contraction =
        take_apart(step, choice, tile->rows, columns, &arrangement->parts);
    arrangement->launch_count = 0;
    for (int index = 0; index < arrangement->parts.count - 1; index++)
        arrange_pack(&arrangement->parts.each[index].step, capabilities, arrangement);
    struct launch *launch =
        arrangement_add(arrangement, contraction, capabilities, "lavapipe/contract_registers.comp");
    launch_add_named_groups(launch, CONTRACTION_GROUPS);
    for (int group = BATCH; group <= DEPTH; group++)
        group_close(&launch->groups[group]);
    if (!panels_fit(step, capabilities, launch))
        return false;

    struct group *column_axes = &launch->groups[COLUMNS], *depth = &launch->groups[DEPTH];
    if (!choice.packs_right && !launch_allows_wide(launch, column_axes, RIGHT))
        return false;
    launch->access[RIGHT] = RUN_WIDE;
    if (launch->loading == &texel_loading &&
        (choice.packs_left ||
         (tile->depth % launch->run == 0 && launch_allows_wide(launch, depth, LEFT))))
        launch->access[LEFT] = RUN_WIDE;
    column_axes->width = choice.packs_right ? 1 : columns;
    depth->width = BLOCK_DEPTH;
    launch_define(launch, "ROWS", tile->rows);
    launch_define(launch, "DEPTH", tile->depth);
    launch_define(launch, "DEPTH_REMAINDER", depth->axes[0].extent % tile->depth != 0);
    launch_define(launch, "ONE_BLOCK", group_pieces(depth) == 1);
    launch_define(launch, "LEFT_PACKED", choice.packs_left);
    launch_define(launch, "LEFT_WIDE", launch->access[LEFT] == RUN_WIDE);
    launch_define(launch, "LEFT_DEPTH_STRIDE",
                  choice.packs_left ? tile->rows : depth->axes[0].strides[LEFT] == 1);
    launch_define(launch, "RIGHT_PACKED", choice.packs_right);

    int64_t panel_bytes =
        group_size(depth) * tile->rows * type_facts[launch->step->tensors[LEFT].type].bytes;
    contraction_set_tiles(launch, divide_up(group_size(&launch->groups[ROWS]), tile->rows),
                          divide_up(group_pieces(column_axes), columns / column_axes->width),
                          BAND_BYTES / panel_bytes);
    launch->numbers[3] = (uint32_t)group_size(depth);
    arrangement->fold_limit = MAX_BLOCKS * smaller(depth->axes[0].extent, BLOCK_DEPTH);
    launch->unrolled = unrolled_instructions(arrangement);
    estimate(tile, capabilities, launch);
    return true;
}

bool arrange_contract_registers(const struct step *step, const struct capabilities *capabilities,
                                struct arrangement *arrangement)
{
    const struct tile *tile = arrangement->tile;
    bool is_texel = arrangement->kernel->loads == LOADS_TEXEL;
    if (!is_contraction(step) || (is_texel && tile->rows % capabilities->subgroup_size != 0) ||
        unrolled_instructions(arrangement) > rates_of(capabilities)->code_limit)
        return false;

    struct preparation best = {0};
    double best_cost = INFINITY;
    for (int bits = 0; bits < 8; bits++) {
        struct preparation choice = {bits & 1, .packs_right = bits & 2, .packs_left = bits & 4};
        if (arrange_as(step, capabilities, choice, arrangement) &&
            arrangement_cost(arrangement, capabilities) < best_cost) {
            best = choice;
            best_cost = arrangement_cost(arrangement, capabilities);
        }
    }
    return best_cost < INFINITY && arrange_as(step, capabilities, best, arrangement);
}
