// Arranges a step for contract_dots.comp.
#include "shaders/kernels/contract.h"

enum {
    // More columns, of more elements in all, outgrow the first cache, and a tile of broadcasts does
    // better.
    MOST_COLUMNS = 8,
    CACHED_ELEMENTS = 2048,
    FEW_ROWS = 64,   // for which packing real columns may take as long as multiplying them
    MAX_BLOCKS = 64, // of a lane's total, as in contract_uniform.c
};

// Nanoseconds, fitted to a survey: for an instruction on a vector, a trip of the loop, finishing a
// tile, starting on its rows, a byte from the second cache, and one from the last or from memory.
#define INSTRUCTION_TIME 0.24
#define TRIP_TIME 16
#define FINISHING_TIME 20
#define ROWS_TIME 12
#define NEAR_BYTE_TIME 0.012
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
                                 bool is_masked)
{
    double arithmetic = tile->rows * tile->columns * (launch->weights.body + is_masked);
    for (int tensor = LEFT; tensor <= RIGHT; tensor++) {
        enum value_type type = launch->step->tensors[tensor].type;
        int lines = tensor == LEFT ? tile->rows : tile->columns;
        arithmetic += lines * (type == TYPE_F16             ? 0.5
                               : type == TYPE_BF16          ? 1.5
                               : type_facts[type].bytes < 4 ? 3
                                                            : 0);
    }
    return arithmetic;
}

static bool has_few_columns(const struct step *step)
{
    int64_t columns = smaller(lines_of(step, LEFT), lines_of(step, RIGHT)),
            rows = larger(lines_of(step, LEFT), lines_of(step, RIGHT));
    return columns <= MOST_COLUMNS ||
           (rows <= FEW_ROWS && !type_is_complex(formula_root(&step->body)->type)) ||
           saturating_product(columns, step_size(step, true)) <= CACHED_ELEMENTS;
}

// Adds the group that counts through the rows of tiles in all batches, and returns how many those
// are.
static int64_t add_parts(struct launch *launch, const struct tile *tile)
{
    struct group *parts = launch_add_group(launch);
    parts->is_virtual = true;
    launch->numbers[1] = (uint32_t)divide_up(group_size(&launch->groups[ROWS]), tile->rows);
    parts->axes[parts->rank++] = (struct step_axis){launch->numbers[1], {1}};
    parts->axes[parts->rank++] = (struct step_axis){group_size(&launch->groups[BATCH]), {0, 1}};
    group_close(parts);
    return group_size(parts);
}

static double tile_time(const struct launch *launch, const struct arrangement *arrangement,
                        const struct rates *rates, bool is_one_block)
{
    const struct tile *tile = arrangement->tile;
    const struct group *depth = &launch->groups[DEPTH];
    bool is_masked = !is_one_block && !launch_has_whole_runs(launch, depth);
    double trip = (double)depth->width / launch->lanes *
                      depth_instructions(launch, tile, is_masked) * INSTRUCTION_TIME +
                  (is_one_block ? 0 : TRIP_TIME);
    double finishing =
        FINISHING_TIME + launch->lanes * instruction_cost(launch, rates, launch->weights.finish);
    return (double)group_pieces(depth) * trip +
           (double)divide_up(group_size(depth), arrangement->fold_limit) * finishing;
}

bool arrange_contract_dots(const struct step *step, const struct capabilities *capabilities,
                           struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    const struct tile *tile = arrangement->tile;
    if (!is_contraction(step) || !has_few_columns(step) ||
        tile->rows * tile->columns * tile->depth * arrangement->weights.body >
            rates->code_limit / 2)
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
    int64_t all_vectors = divide_up(depth->axes[0].extent, launch->lanes);
    bool is_one_block = depth->rank == 1 && all_vectors <= tile->depth;
    int vectors = is_one_block ? (int)larger(all_vectors, 1) : tile->depth;
    depth->width = (int64_t)launch->lanes * vectors;
    bool is_whole = launch_has_whole_runs(launch, depth);
    if (!launch_allows_wide(launch, depth, LEFT) || !launch_allows_wide(launch, depth, RIGHT) ||
        (launch->reads_exactly && !is_whole))
        return false;
    launch_choose_access(launch, depth, 1U << LEFT | 1U << RIGHT);
    launch_define(launch, "ROWS", tile->rows);
    launch_define(launch, "COLUMNS", tile->columns);
    launch_define(launch, "DEPTH", vectors);
    launch_define(launch, "ONE_BLOCK", is_one_block);
    launch_define(launch, "WHOLE_BLOCKS", is_whole);
    launch->unrolled = tile->rows * tile->columns * vectors * launch->weights.body;
    arrangement->fold_limit = MAX_BLOCKS * smaller(depth->width, depth->axes[0].extent);

    int64_t columns = group_size(&launch->groups[COLUMNS]),
            parts = launch->workgroups = add_parts(launch, tile);
    launch_take_turns(launch, capabilities, saturating_product(group_size(depth), columns));
    double part = ROWS_TIME + (double)divide_up(columns, tile->columns) *
                                  tile_time(launch, arrangement, rates, is_one_block);
    // The rows of each tile go through all columns, and push them out of the first cache unless
    // they are few.
    double column_bytes = (double)columns * (double)group_size(depth) *
                          type_facts[contraction->tensors[RIGHT].type].bytes;
    part += column_bytes >= rates->cache_bytes ? column_bytes * NEAR_BYTE_TIME : 0;
    launch_set_cost(launch, capabilities,
                    (double)parts * part + step_bytes(contraction, 1U << LEFT) * FAR_BYTE_TIME,
                    group_size(depth));
    return true;
}
