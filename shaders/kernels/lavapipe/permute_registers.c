// Arranges a step for permute_registers.comp.
#include "shaders/kernels/lavapipe/result_view.h"
#include "shaders/kernels/permute.h"

#include <math.h>

// A CPU fetches ahead along the lines that are written only if it stays on them for long.
static int64_t rows_of_workgroup(const struct launch *launch,
                                 const struct capabilities *capabilities, const struct tile *tile,
                                 int64_t rows)
{
    enum { MOST_ROWS = 1024 };
    int64_t wanted =
        divide_up((int64_t)WORKGROUPS_PER_CORE * capabilities->compute_units, launch->numbers[0]);
    int64_t bands = larger(divide_up(rows, MOST_ROWS),
                           smaller(wanted, divide_up(rows, (int64_t)tile->rows * tile->repeat)));
    return round_up(divide_up(rows, bands), tile->rows);
}

// For an element. Where the rows soon leave a line of the result, both what is written next and
// what is read for it lie elsewhere. Those that one block takes whole are no slower for it.
static double short_line_cost(const struct rates *rates, const struct tile *tile,
                              const struct group *along)
{
    enum { LONG_LINE = 40 };
    int64_t line = along->axes[0].extent;
    for (int index = 1; index < along->rank && along->axes[index].strides[0] == line; index++)
        line *= along->axes[index].extent;
    return line > tile->rows && line < LONG_LINE ? 2 * rates->missed_line / (double)line : 0;
}

// Gives each block a subgroup, in the order that the workgroups would take them. That gains nothing
// for wide elements.
static void straighten_blocks(struct launch *launch, const struct capabilities *capabilities,
                              const struct tile *tile)
{
    const struct group *across = &launch->groups[0], *along = &launch->groups[1];
    int64_t band = launch->numbers[1], rows = group_size(along), length = across->axes[0].extent;
    if (type_facts[launch->step->tensors[0].type].bytes > 4 || rows < tile->rows ||
        length < across->width ||
        !launch_go_straight(launch, capabilities,
                            launch_alignment_in_steps(launch, along, tile->rows),
                            rows % band != 0 || length % across->width != 0))
        return;
    if (length % across->width != 0)
        launch->word_tensors &= 1;
    struct group *blocks = launch_add_group(launch);
    blocks->axes[0] = (struct step_axis){band / tile->rows, {tile->rows}};
    blocks->axes[1] = (struct step_axis){group_pieces(across), {0, 1}};
    blocks->axes[2] = (struct step_axis){divide_up(rows, band), {band}};
    blocks->rank = blocks->padded_rank = 3;
    blocks->is_virtual = true;
    launch->workgroups = group_size(blocks);
    launch_deal_subgroups(launch, capabilities);
}

bool arrange_permute_registers(const struct step *step, const struct capabilities *capabilities,
                               struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    const struct tile *tile = arrangement->tile;
    int input = 0, weight = arrangement->weights.finish;
    unsigned inputs = crossing_inputs(step, &input);
    // This stores one element at a time, which for bytes takes two atomics.
    if (!inputs || type_facts[step->tensors[0].type].bytes == 1 ||
        weight * tile->run * tile->rows > rates->code_limit)
        return false;

    struct launch *launch =
        arrangement_add(arrangement, step, capabilities, "lavapipe/permute_registers.comp");
    // Where the lanes store, each would have to load by itself.
    launch->early_tensors = launch->lanes > 1 ? (1U << step->tensor_count) - 2 : inputs;
    struct group *across = launch_add_group(launch), *along = launch_add_group(launch);
    uint64_t taken = 0;
    take_fastest_axes(step, input, 2, &taken, across);
    take_fastest_axes(step, 0, (int64_t)tile->rows * tile->repeat, &taken, along);
    take_fastest_axes(step, input, INT64_MAX, &taken, across);
    group_close(across);
    group_close(along);
    across->width = (int64_t)launch->lanes * launch->run;
    launch_choose_access(launch, across, launch->early_tensors);
    launch_keep_vectors_whole(launch, 8);
    launch_define(launch, "ROWS", tile->rows);
    launch_define(launch, "ROWS_ARE_WHOLE", group_size(along) % tile->rows == 0);
    launch_define(launch, "ROWS_IN_PAIRS", launch_stores_neighbours(launch, along));
    launch_view_vectors(launch, capabilities, launch_alignment_in_steps(launch, along, tile->rows));

    int64_t teams = launch->threads / launch->lanes, rows = round_up(group_size(along), tile->rows);
    launch->numbers[0] = (uint32_t)divide_up(group_pieces(across), teams);
    launch->numbers[1] = (uint32_t)rows_of_workgroup(launch, capabilities, tile, rows);
    launch->workgroups = launch->numbers[0] * divide_up(rows, launch->numbers[1]);
    double element = access_cost(launch, rates, across, inputs) +
                     access_cost(launch, rates, along, ~launch->early_tensors) +
                     instruction_cost(launch, rates, weight);
    // One that lies as the output does is picked, from lines that all the rows share.
    for (int tensor = 1; tensor < step->tensor_count; tensor++)
        if ((launch->early_tensors & ~inputs) >> tensor & 1)
            element += fmin(access_cost(launch, rates, across, 1U << tensor), 2 * rates->load);
    element += launch->lanes > 1 ? short_line_cost(rates, tile, along) : 0;
    double run = (double)across->width * element + locate_cost(launch, rates, along);
    launch_set_cost(launch, capabilities, (double)(launch->numbers[0] * teams * rows) * run, 0);
    straighten_blocks(launch, capabilities, tile);
    return true;
}
