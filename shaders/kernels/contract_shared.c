// Arranges a step for contract_shared.comp.
#include "shaders/kernels/contract_blocks.h"
#include "shaders/kernels/sectors.h"

enum { RUN_BYTES = 16, LEAST_THREADS = 64, MANY_TOTAL_BYTES = 256 };

// The tile, with runs of 16 bytes in registers, a depth of at least a sector of each operand, and
// perhaps fewer rows.
static struct block block_for(const struct step *contraction, const struct tile *tile)
{
    struct block block = {tile->rows, tile->columns, tile->depth, tile->threads, tile->run};
    for (int tensor = LEFT; tensor <= RIGHT; tensor++) {
        const struct type_facts *type = &type_facts[contraction->tensors[tensor].type];
        block.run = (int)smaller(block.run, RUN_BYTES / type_facts[type->loaded].bytes);
        block.depth = (int)larger(block.depth, SECTOR_BYTES / larger(type->bytes, 2));
    }
    if (!tile->fits_rows)
        return block;
    int64_t rows = 1;
    for (int index = 0; index < contraction->axis_count; index++)
        rows *= contraction->axes[index].group == ROWS ? contraction->axes[index].extent : 1;
    int per_row = tile->threads / tile->rows;
    rows = round_up(divide_up(rows, divide_up(rows, tile->rows)), vector_loading.warp / per_row);
    block.rows = (int)larger(rows, LEAST_THREADS / per_row);
    block.threads = block.rows * per_row;
    return block;
}

static bool arrange_with(const struct step *step, const struct capabilities *capabilities,
                         struct copies copies, struct arrangement *arrangement)
{
    const struct tile *tile = arrangement->tile;
    struct step *contraction = start_copied_contraction(step, capabilities, copies, arrangement);
    struct block block = block_for(contraction, tile);
    struct launch *launch =
        block_launch_add(arrangement, contraction, capabilities, "contract_shared.comp", block);
    launch->run = block.run;
    launch_hold_others(launch);
    int stride = block_define_output(launch, &launch->groups[COLUMNS], block.columns, false);
    int64_t room = capabilities->max_shared_bytes / widest_value_bytes(step) -
                   (int64_t)stride * (block.rows / tile->thread_rows);
    int64_t slices = (int64_t)(block.rows + block.columns + 2 * block.run) * block.depth;
    int weight = (block.depth + 1) * arrangement->weights.body + arrangement->weights.finish;
    if (slices > room ||
        tile->thread_rows * tile->thread_columns * weight > rates_of(capabilities)->code_limit)
        return false;

    int total_bytes = tile->thread_rows * tile->thread_columns * widest_value_bytes(step) *
                      (1 + launch_held_count(launch));
    if (launch_held_count(launch) > 0 && total_bytes > MANY_TOTAL_BYTES)
        return false;
    block_define_unrolling(launch, block.depth,
                           tile->thread_rows * tile->thread_columns * launch->weights.body);
    launch_define(launch, "SUBGROUP_COLUMNS", tile->subgroup_columns);
    launch_define(launch, "THREAD_ROWS", tile->thread_rows);
    launch_define(launch, "THREAD_COLUMNS", tile->thread_columns);
    block_define_slices(launch, block, type_facts[contraction->tensors[LEFT].type].loaded,
                        2 * slices <= room ? 2 : 1);
    block_launch_estimate(arrangement, step, capabilities, block, tile_speed(tile));
    return true;
}

bool arrange_contract_shared(const struct step *step, const struct capabilities *capabilities,
                             struct arrangement *arrangement)
{
    struct part room;
    const struct step *contraction = as_contraction_with_held(&room, step);
    return contraction && arrange_best_copies(contraction, capabilities, (struct copies){0},
                                              arrangement, arrange_with);
}
