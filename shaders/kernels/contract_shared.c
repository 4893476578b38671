// Arranges a step for contract_shared.comp.
#include "shaders/kernels/contract_blocks.h"

static void choose_fetch(struct launch *launch, int tensor, int64_t slice_elements)
{
    const struct group *along = block_fetch_direction(launch, tensor);
    bool is_wide = launch_allows_wide(launch, along, tensor) &&
                   group_has_whole_runs(along, launch->run) &&
                   slice_elements % ((int64_t)launch->threads * launch->run) == 0;
    launch->access[tensor] = is_wide ? RUN_WIDE : RUN_STRIDED;
    launch_define(launch, tensor == LEFT ? "LEFT_RUN" : "RIGHT_RUN", is_wide ? launch->run : 1);
}

// The size of the operands' elements in registers if both are the same real type, else 0.
static int vector_bits(const struct step *step)
{
    enum value_type type = type_facts[step->tensors[LEFT].type].loaded;
    if (type != type_facts[step->tensors[RIGHT].type].loaded)
        return 0;
    return type == TYPE_F32 ? 32 : type == TYPE_F64 ? 64 : 0;
}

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
    launch_define(launch, "VECTOR_BITS", vector_bits(step));
    choose_fetch(launch, LEFT, (int64_t)block.rows * block.depth);
    choose_fetch(launch, RIGHT, (int64_t)block.columns * block.depth);
    block_launch_estimate(arrangement, capabilities, block, tile_speed(tile));
    return true;
}
