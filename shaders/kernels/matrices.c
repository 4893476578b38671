#include "shaders/kernels/matrices.h"

bool sums_plain_products(enum reduction_id fold, const struct formula *body, enum node_kind one,
                         enum node_kind other)
{
    if (!fold_sums_products(fold, body))
        return false;
    const struct node *product = formula_root(body);
    enum node_kind first = body->nodes[product->arguments[0]].kind,
                   second = body->nodes[product->arguments[1]].kind;
    return product->type == TYPE_F32 &&
           ((first == one && second == other) || (first == other && second == one));
}

// Whether each chunk of a tensor is 16 aligned bytes, within one line of the lead axis.
static bool has_wide_chunks(const struct launch *launch, const struct group *along, int tensor)
{
    return along->axes[0].strides[tensor] == 1 && group_has_whole_runs(along, CHUNK) &&
           (!launch->reads_exactly || along->axes[0].extent % CHUNK == 0) &&
           launch_aligns_runs(launch, along, tensor, CHUNK);
}

int matrices_choose_fetch(struct launch *launch, int tensor, const struct group *along, int line,
                          int lines)
{
    launch->access[tensor] = has_wide_chunks(launch, along, tensor) ? RUN_WIDE : RUN_STRIDED;
    return (line / CHUNK + 1) * lines;
}

int matrices_choose_fetches(struct launch *launch, struct block block)
{
    int chunks = 0;
    for (int tensor = LEFT; tensor <= RIGHT; tensor++) {
        const struct group *along = block_fetch_direction(launch, tensor);
        int outer = tensor == LEFT ? block.rows : block.columns;
        chunks += along == &launch->groups[DEPTH]
                      ? matrices_choose_fetch(launch, tensor, along, block.depth, outer)
                      : matrices_choose_fetch(launch, tensor, along, outer, block.depth);
    }
    return chunks;
}

void matrices_define(struct launch *launch, const struct capabilities *capabilities,
                     struct block block, int pool_chunks)
{
    unsigned wide_tensors = 0;
    for (int tensor = LEFT; tensor < launch->step->tensor_count; tensor++)
        wide_tensors |= (unsigned)(launch->access[tensor] == RUN_WIDE) << tensor;
    block_define(launch, block);
    launch_define(launch, "WIDE_TENSORS", (int)wide_tensors);
    launch_define(launch, "MATRICES_OF_BF16", launch->step->tensors[LEFT].type == TYPE_BF16);
    launch_define(launch, "MATRIX_ROWS", capabilities->matrix.rows);
    launch_define(launch, "MATRIX_COLUMNS", capabilities->matrix.columns);
    launch_define(launch, "MATRIX_DEPTH", capabilities->matrix.depth);
    launch_define(launch, "POOL_CHUNKS", pool_chunks);
}
