// Arranges a step for contract_matrices.comp.
#include "shaders/kernels/contract_blocks.h"

enum {
    CHUNK = 8,            // f16 elements in 16 bytes
    MATRIX_UNIT_GAIN = 4, // over f32 arithmetic: low, as underestimates could wake the watchdog
};

// Operands of any other type are never narrowed to fit.
static bool sums_f16_products(const struct step *step)
{
    if (!fold_sums_products(step->fold, &step->body))
        return false;
    const struct node *nodes = step->body.nodes, *product = formula_root(&step->body);
    return nodes[product->arguments[0]].kind == NODE_OPERAND &&
           nodes[product->arguments[1]].kind == NODE_OPERAND && product->type == TYPE_F32 &&
           step->tensors[LEFT].type == TYPE_F16 && step->tensors[RIGHT].type == TYPE_F16;
}

// Whether each chunk of an operand is 16 aligned bytes, and all inside it.
static bool has_wide_chunks(const struct launch *launch, int tensor)
{
    const struct group *along = block_fetch_direction(launch, tensor);
    bool is_wide = along->axes[0].strides[tensor] == 1 && along->axes[0].extent % CHUNK == 0 &&
                   tensor_is_aligned(&launch->step->tensors[tensor], CHUNK);
    for (const struct group *group = launch->groups; group <= &launch->groups[DEPTH]; group++)
        for (int index = group == along; index < group->rank; index++)
            is_wide &= group->axes[index].strides[tensor] % CHUNK == 0;
    return is_wide;
}

// In whichever direction the slice lies.
static int64_t slice_bytes(int outer, int depth)
{
    return ((int64_t)outer * depth + CHUNK * larger(outer, depth)) * type_facts[TYPE_F16].bytes;
}

bool arrange_contract_matrices(const struct step *step, const struct capabilities *capabilities,
                               struct arrangement *arrangement)
{
    const struct tile *tile = arrangement->tile;
    struct matrix_shape matrix = capabilities->matrix;
    struct block block = {tile->rows * matrix.rows, tile->columns * matrix.columns,
                          tile->depth * matrix.depth};
    int subgroups = tile->rows / tile->thread_rows * (tile->columns / tile->thread_columns);
    int threads = subgroups * capabilities->subgroup_size;
    int64_t shared_bytes =
        slice_bytes(block.rows, block.depth) + slice_bytes(block.columns, block.depth) +
        (int64_t)subgroups * matrix.rows * matrix.columns * type_facts[TYPE_F32].bytes;
    if (!is_contraction(step) || !sums_f16_products(step) ||
        threads > capabilities->max_workgroup_size ||
        shared_bytes > capabilities->max_shared_bytes ||
        tile->run * arrangement->weights.finish > rates_of(capabilities)->code_limit)
        return false;

    struct launch *launch =
        block_launch_add(arrangement, step, capabilities, "contract_matrices.comp", block);
    launch->threads = threads;
    block_define(launch, block);
    launch_define(launch, "MATRIX_ROWS", matrix.rows);
    launch_define(launch, "MATRIX_COLUMNS", matrix.columns);
    launch_define(launch, "MATRIX_DEPTH", matrix.depth);
    launch_define(launch, "MATRICES_DOWN", tile->thread_rows);
    launch_define(launch, "MATRICES_ACROSS", tile->thread_columns);
    unsigned wide_tensors = 0;
    for (int tensor = LEFT; tensor <= RIGHT; tensor++) {
        launch->access[tensor] = has_wide_chunks(launch, tensor) ? RUN_WIDE : RUN_STRIDED;
        wide_tensors |= (unsigned)(launch->access[tensor] == RUN_WIDE) << tensor;
    }
    launch_define(launch, "WIDE_TENSORS", (int)wide_tensors);
    block_launch_estimate(arrangement, capabilities, block,
                          tile_speed(tile) * (capabilities->matrix_is_slow ? 1 : MATRIX_UNIT_GAIN));
    return true;
}
