// Arranges a step for contract_matrices.comp.
#include "shaders/kernels/matrices.h"

static bool arrange_with(const struct step *step, const struct capabilities *capabilities,
                         struct copies copies, struct arrangement *arrangement)
{
    const struct tile *tile = arrangement->tile;
    struct matrix_shape matrix = capabilities->matrix;
    int subgroups = tile->rows / tile->thread_rows * (tile->columns / tile->thread_columns);
    struct block block = {tile->rows * matrix.rows, tile->columns * matrix.columns,
                          tile->depth * matrix.depth, subgroups * capabilities->subgroup_size,
                          CHUNK};
    struct step *contraction = start_copied_contraction(step, capabilities, copies, arrangement);
    struct launch *launch =
        block_launch_add(arrangement, contraction, capabilities, "contract_matrices.comp", block);
    int stride = block_define_output(launch, &launch->groups[COLUMNS], block.columns, true);
    int staged = block.rows / tile->thread_rows * stride * (int)sizeof(float) / CHUNK_BYTES;
    int slices = matrices_choose_fetches(launch, block);
    int64_t room = capabilities->max_shared_bytes / CHUNK_BYTES;
    if (block.threads > capabilities->max_workgroup_size || larger(slices, staged) > room)
        return false;

    int buffers = 2 * (int64_t)slices <= room ? 2 : 1;
    matrices_define(launch, capabilities, block, (int)larger((int64_t)buffers * slices, staged));
    launch_define(launch, "BUFFERS", buffers);
    launch_define(launch, "MATRICES_DOWN", tile->thread_rows);
    launch_define(launch, "MATRICES_ACROSS", tile->thread_columns);
    block_launch_estimate(arrangement, step, capabilities, block,
                          matrices_speed(capabilities, tile));
    return true;
}

bool arrange_contract_matrices(const struct step *step, const struct capabilities *capabilities,
                               struct arrangement *arrangement)
{
    const struct tile *tile = arrangement->tile;
    int finishes = tile->thread_rows * (tile->run + 1);
    if (!is_contraction(step) ||
        !sums_plain_products(step->fold, &step->body, NODE_OPERAND, NODE_OPERAND) ||
        finishes * arrangement->weights.finish > rates_of(capabilities)->code_limit)
        return false;
    // An operand in f32 beside one of 16 bits is rounded as it is copied, if the caller allows it.
    int wider = step->tensors[LEFT].type == TYPE_F32 ? LEFT : RIGHT;
    struct copies needed = {.narrowed = step->tensors[LEFT + RIGHT - wider].type};
    needed.narrows = capabilities->may_narrow && step->tensors[wider].type == TYPE_F32;
    if (needed.narrows)
        needed.tensors = 1U << (block_exchanges(step) ? LEFT + RIGHT - wider : wider);
    return matrices_take(capabilities, needed.narrowed) &&
           (needed.narrows || step->tensors[wider].type == needed.narrowed) &&
           arrange_best_copies(step, capabilities, needed, arrangement, arrange_with);
}
