// Arranges a step for nested_shared.comp.
#include "shaders/kernels/nested_blocks.h"

enum {
    MAX_DEPTH = 16384, // as the inner totals have no second level
    MAX_TILES = 4096,  // of the outer fold, each summed on its own
    // For each value of the inner fold, on its way through shared memory and past the barriers.
    INSTRUCTIONS_TO_PASS_ON = 16,
    // The loads of so many folded elements are under way at once, if the body is this light.
    COLUMNS_TOGETHER = 4,
    LIGHT_WEIGHT = 2,
};

static struct block block_of(const struct tile *tile)
{
    return (struct block){tile->rows, tile->columns, tile->depth, tile->threads, tile->run};
}

// With so many buffers for the inner fold's slices.
static bool has_room(const struct step *step, const struct capabilities *capabilities,
                     const struct tile *tile, int buffers)
{
    int slices = (tile->rows + tile->columns + 2 * tile->run) * tile->depth,
        inner_tile = (tile->rows + tile->run) * tile->columns,
        row_parts = (tile->rows + 1) * tile->columns / tile->run;
    return (int64_t)(buffers * slices + inner_tile + row_parts) * widest_value_bytes(step) <=
           capabilities->max_shared_bytes;
}

static bool fits(const struct step *step, const struct capabilities *capabilities,
                 const struct arrangement *arrangement, int own_width)
{
    const struct tile *tile = arrangement->tile;
    const struct weights *weights = &arrangement->weights;
    int weight =
        tile->run * ((tile->depth + 1) * weights->inner_bodies[0] + weights->inner_finishes) +
        own_width * (weights->body + weights->finish);
    return has_room(step, capabilities, tile, 1) &&
           tile->run * weight <= rates_of(capabilities)->code_limit &&
           step->depths[0].extent <= smaller(MAX_DEPTH, capabilities->max_loop_trips / 8);
}

static void estimate(struct arrangement *arrangement, const struct capabilities *capabilities,
                     int width, bool body_has_rows)
{
    const struct rates *rates = rates_of(capabilities);
    const struct tile *tile = arrangement->tile;
    struct launch *launch = arrangement_main(arrangement);
    const struct step *step = launch->step;
    const struct group *along = &launch->groups[WIDTH];
    int64_t depth = step->depths[0].extent, fold_size = step_size(step, true);
    // Each depth and each column is a loop trip where the driver counts unrolled ones too.
    int64_t tiles = capabilities->max_loop_trips / 4 / (depth + 2 * (int64_t)tile->columns);
    arrangement->fold_limit = smaller(MAX_TILES, tiles) * tile->columns;

    double fetching = block_fetch_cost(launch, rates, block_of(tile)) / tile->rows / tile->columns;
    double inner =
        (double)depth *
            (instruction_cost(launch, rates, launch->weights.inner_bodies[0]) / tile_speed(tile) +
             fetching) +
        instruction_cost(launch, rates, launch->weights.inner_finishes + INSTRUCTIONS_TO_PASS_ON) +
        access_cost(launch, rates, &launch->groups[COLUMNS],
                    formula_tensors(&step->inner[0].finish));
    double outer =
        instruction_cost(launch, rates, launch->weights.body) / tile_speed(tile) +
        access_cost(launch, rates, along, launch->early_tensors) / (body_has_rows ? 1 : tile->rows);
    double row = (double)round_up(fold_size, tile->columns) * (inner + width * outer) +
                 width * (access_cost(launch, rates, along, 1) +
                          instruction_cost(launch, rates, launch->weights.finish));
    launch_set_cost(launch, capabilities, (double)launch->workgroups * tile->rows * row,
                    step->weighs_by_softmax ? 0 : fold_size);
}

bool arrange_nested_shared(const struct step *step, const struct capabilities *capabilities,
                           struct arrangement *arrangement)
{
    const struct tile *tile = arrangement->tile;
    struct launch *launch =
        nested_block_launch_add(arrangement, step, capabilities, "nested_shared.comp");
    if (!launch)
        return false;
    const struct step *own = launch->step;
    struct group *rows = &launch->groups[ROWS], *width = &launch->groups[WIDTH];
    width->width = launch->run;
    int64_t across = tile->columns / tile->run, pieces = group_pieces(width);
    int runs = group_size(width) == 1 ? 0 : (int)smaller(divide_up(pieces, across), tile->repeat);
    if (!fits(own, capabilities, arrangement, runs > 0 ? runs * tile->run : 1))
        return false;

    bool body_has_rows = false;
    for (int index = 0; index < rows->rank; index++)
        body_has_rows |= axis_moves(&rows->axes[index], launch->early_tensors);
    launch_choose_access(launch, width, ~step_inner_tensors(own));
    block_define_slices(launch, block_of(tile), formula_root(&own->inner[0].finish)->type,
                        has_room(own, capabilities, tile, 2) ? 2 : 1);
    block_define_unrolling(launch, tile->depth,
                           tile->run * tile->run * launch->weights.inner_bodies[0]);
    bool is_light = runs > 0 && !body_has_rows && launch->weights.body <= LIGHT_WEIGHT;
    launch_define(launch, "COLUMNS_TOGETHER", is_light ? COLUMNS_TOGETHER : 1);
    launch_define(launch, "WIDTH_RUNS", runs);
    launch_define(launch, "BODY_HAS_ROWS", body_has_rows);
    nested_define_softmax(launch);
    contraction_set_tiles(launch, divide_up(group_size(rows), tile->rows),
                          divide_up(pieces, across * larger(runs, 1)), 1);
    estimate(arrangement, capabilities, runs > 0 ? runs * tile->columns : 1, body_has_rows);
    return true;
}
