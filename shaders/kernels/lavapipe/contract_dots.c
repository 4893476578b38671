// Arranges a step for contract_dots.comp.
#include "shaders/kernels/contract.h"

enum {
    MOST_COLUMNS = 8, // more of them outgrow the first cache, and a tile of broadcasts does better
    MAX_BLOCKS = 64,  // of a lane's total, as in contract_uniform.c
};

// Nanoseconds, fitted to the benchmark: for an instruction on a vector, a trip of the loop,
// finishing a total, and a byte from the last cache or from memory.
#define INSTRUCTION_TIME 0.26
#define TRIP_TIME 20
#define TOTAL_TIME 8
#define FAR_BYTE_TIME 0.02

static int64_t lines_of(const struct step *step, int tensor)
{
    int64_t lines = 1;
    for (const struct step_axis *axis = step->axes; axis < step->axes + step->axis_count; axis++)
        if (!axis->is_folded && axis->strides[LEFT + RIGHT - tensor] == 0 &&
            axis->strides[tensor] != 0)
            lines *= axis->extent;
    return lines;
}

// In instructions, of which a core does two at a time: for one vector of each line of the tile.
static double depth_instructions(const struct launch *launch, const struct tile *tile,
                                 bool is_whole)
{
    double arithmetic = tile->rows * tile->columns * (launch->weights.body + !is_whole);
    for (int tensor = LEFT; tensor <= RIGHT; tensor++) {
        enum value_type type = launch->step->tensors[tensor].type;
        int lines = tensor == LEFT ? tile->rows : tile->columns;
        arithmetic += lines * (type == TYPE_F16 ? 0.5 : type_facts[type].bytes < 4 ? 3 : 0);
    }
    return arithmetic;
}

bool arrange_contract_dots(const struct step *step, const struct capabilities *capabilities,
                           struct arrangement *arrangement)
{
    const struct tile *tile = arrangement->tile;
    if (!is_contraction(step) ||
        smaller(lines_of(step, LEFT), lines_of(step, RIGHT)) > MOST_COLUMNS ||
        tile->rows * tile->columns * tile->depth * arrangement->weights.body >
            rates_of(capabilities)->code_limit / 2)
        return false;
    struct step *contraction = contraction_copy(parts_next(&arrangement->parts), step,
                                                lines_of(step, LEFT) < lines_of(step, RIGHT));
    axes_sort(contraction->axes, contraction->axis_count, (const int[]){0, LEFT, RIGHT, LEFT});
    struct launch *launch =
        arrangement_add(arrangement, contraction, capabilities, "lavapipe/contract_dots.comp");
    launch_add_named_groups(launch, CONTRACTION_GROUPS);
    for (int group = BATCH; group <= DEPTH; group++)
        group_close(&launch->groups[group]);
    struct group *depth = &launch->groups[DEPTH];
    depth->width = (int64_t)launch->lanes * tile->depth;
    bool is_whole = depth->axes[0].extent % depth->width == 0;
    if (!launch_allows_wide(launch, depth, LEFT) || !launch_allows_wide(launch, depth, RIGHT) ||
        (launch->reads_exactly && !is_whole))
        return false;
    launch_choose_access(launch, depth, 1U << LEFT | 1U << RIGHT);
    launch_define(launch, "ROWS", tile->rows);
    launch_define(launch, "COLUMNS", tile->columns);
    launch_define(launch, "DEPTH", tile->depth);
    launch_define(launch, "WHOLE_BLOCKS", is_whole);
    int64_t row_tiles = divide_up(group_size(&launch->groups[ROWS]), tile->rows),
            columns = round_up(group_size(&launch->groups[COLUMNS]), tile->columns);
    contraction_set_tiles(launch, row_tiles, 1, 1);
    launch->unrolled = tile->rows * tile->columns * tile->depth * launch->weights.body;

    arrangement->fold_limit = MAX_BLOCKS * smaller(depth->width, depth->axes[0].extent);
    double trips = (double)group_pieces(depth),
           pieces = (double)divide_up(group_size(depth), arrangement->fold_limit);
    double one_tile =
        trips * (tile->depth * depth_instructions(launch, tile, is_whole) * INSTRUCTION_TIME +
                 TRIP_TIME) +
        pieces * tile->rows * tile->columns *
            (TOTAL_TIME + instruction_cost(launch, rates_of(capabilities), launch->weights.finish));
    launch_set_cost(launch, capabilities,
                    (double)(launch->workgroups * columns) / tile->columns * one_tile +
                        step_bytes(contraction, 1U << LEFT) * FAR_BYTE_TIME,
                    group_size(depth));
    return true;
}
