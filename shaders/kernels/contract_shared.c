// Arranges a step for contract_shared.comp.
#include "shaders/kernels/contract_blocks.h"

static bool fits(const struct step *step, const struct capabilities *capabilities,
                 const struct arrangement *arrangement)
{
    const struct tile *tile = arrangement->tile;
    int64_t shared_bytes = (int64_t)(tile->rows + tile->columns + 2 * tile->run) * tile->depth *
                           widest_value_bytes(step);
    int weight = (tile->depth + 1) * arrangement->weights.body + arrangement->weights.finish;
    return shared_bytes <= capabilities->max_shared_bytes &&
           tile->thread_rows * tile->thread_columns * weight <= rates_of(capabilities)->code_limit;
}

bool arrange_contract_shared(const struct step *step, const struct capabilities *capabilities,
                             struct arrangement *arrangement)
{
    const struct tile *tile = arrangement->tile;
    if (!is_contraction(step) || !fits(step, capabilities, arrangement))
        return false;

    struct block block = {tile->rows, tile->columns, tile->depth};
    struct launch *launch =
        block_launch_add(arrangement, step, capabilities, "contract_shared.comp", block);
    launch_define(launch, "SUBGROUP_COLUMNS", tile->subgroup_columns);
    launch_define(launch, "THREAD_ROWS", tile->thread_rows);
    launch_define(launch, "THREAD_COLUMNS", tile->thread_columns);
    block_define_slices(launch, block, type_facts[launch->step->tensors[LEFT].type].loaded);
    block_launch_estimate(arrangement, capabilities, block, tile_speed(tile));
    return true;
}
