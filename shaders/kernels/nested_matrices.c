// Arranges a step for nested_matrices.comp.
#include "shaders/kernels/matrices.h"
#include "shaders/kernels/nested_blocks.h"
#include "shaders/kernels/sectors.h"

// Totals have no second level. The outer fold may be longer, as its weights have only 16 bits.
enum { MAX_DEPTH = 16384, MAX_FOLD = 1 << 20 };

// The tensor that the outer fold multiplies the inner one by, or 0 if the units cannot do both.
static int values_of(const struct step *step, const struct capabilities *capabilities)
{
    if (!capabilities->may_narrow || step->inner_count != 1 ||
        !sums_plain_products(step->inner_folds[0], &step->inner[0].body, NODE_OPERAND,
                             NODE_OPERAND) ||
        !sums_plain_products(step->fold, &step->body, NODE_INNER, NODE_OPERAND))
        return 0;
    int values = __builtin_ctz(formula_tensors(&step->body));
    enum value_type type = step->tensors[values].type;
    return matrices_take(capabilities, type) && step->tensors[LEFT].type == type &&
                   step->tensors[RIGHT].type == type
               ? values
               : 0;
}

// A row's lanes share its scores in whole chunks of weights, and its factors in whole runs.
static bool lanes_share_rows(const struct capabilities *capabilities, struct block block)
{
    struct matrix_shape matrix = capabilities->matrix;
    int lanes = capabilities->subgroup_size / matrix.rows;
    return capabilities->subgroup_shuffle && lanes > 0 && block.columns % (lanes * CHUNK) == 0 &&
           matrix.columns % (lanes * 4) == 0 && block.columns % matrix.depth == 0 &&
           block.columns >= 2 * matrix.columns;
}

static void estimate(struct arrangement *arrangement, const struct capabilities *capabilities,
                     struct block block, int width, int values)
{
    const struct rates *rates = rates_of(capabilities);
    struct launch *launch = arrangement_main(arrangement);
    const struct step *step = launch->step;
    const struct group *along = &launch->groups[WIDTH];
    int64_t depth = round_up(step->depths[0].extent, block.depth),
            fold_size = step_size(step, true);
    // Each element of a slice is a loop trip where the driver counts unrolled ones too.
    int64_t tiles = capabilities->max_loop_trips / 8 / (depth + block.columns + width);
    arrangement->fold_limit = smaller(MAX_FOLD, tiles * block.columns);

    struct request_shape line = {along, NULL, width};
    double loading = (double)depth * block_fetch_cost(launch, rates, block) / block.columns +
                     width * request_cost(launch, rates, values, line,
                                          launch->access[values] == RUN_WIDE ? CHUNK : 1);
    double pair =
        instruction_cost(launch, rates, (double)(depth + width)) /
            matrices_speed(capabilities, arrangement->tile) +
        instruction_cost(launch, rates, launch->weights.inner_finishes) +
        access_cost(launch, rates, &launch->groups[ROWS], formula_tensors(&step->inner[0].finish));
    double finishing = request_cost(launch, rates, 0, line, launch->run) +
                       instruction_cost(launch, rates, launch->weights.finish);
    double one_block = (double)round_up(fold_size, block.columns) * (block.rows * pair + loading) +
                       block.rows * width * finishing;
    launch_set_cost(launch, capabilities, (double)launch->workgroups * one_block,
                    step->weighs_by_softmax ? 0 : fold_size);
}

bool arrange_nested_matrices(const struct step *step, const struct capabilities *capabilities,
                             struct arrangement *arrangement)
{
    const struct tile *tile = arrangement->tile;
    struct matrix_shape matrix = capabilities->matrix;
    struct block block = {tile->rows * matrix.rows, tile->columns * matrix.columns,
                          tile->depth * matrix.depth, tile->rows * capabilities->subgroup_size,
                          CHUNK};
    int values = values_of(step, capabilities);
    if (values == 0 || !lanes_share_rows(capabilities, block) ||
        block.threads > capabilities->max_workgroup_size || step->depths[0].extent > MAX_DEPTH ||
        block.columns * arrangement->weights.inner_finishes +
                tile->run * arrangement->weights.finish >
            rates_of(capabilities)->code_limit)
        return false;
    struct launch *launch =
        nested_block_launch_add(arrangement, step, capabilities, "nested_matrices.comp");
    if (!launch)
        return false;
    const struct group *rows = &launch->groups[ROWS], *columns = &launch->groups[COLUMNS],
                       *across = &launch->groups[WIDTH];
    for (int index = 0; index < rows->rank; index++)
        if (rows->axes[index].strides[values] != 0)
            return false;

    launch->threads = block.threads;
    int width = tile->repeat * matrix.columns;
    while (width >= 2 * group_size(across) && width > 2 * matrix.columns)
        width /= 2;
    int staged = block.rows * block_define_output(launch, across, width, true) *
                 (int)sizeof(float) / CHUNK_BYTES;
    bool is_along_columns = axis_is_faster(columns->axes, across->axes, values);
    int held = is_along_columns
                   ? matrices_choose_fetch(launch, values, columns, block.columns, width)
                   : matrices_choose_fetch(launch, values, across, width, block.columns);
    int scores = block.rows * (block.columns * (int)sizeof(float) / CHUNK_BYTES + 1);
    int64_t pool = larger(scores + larger(matrices_choose_fetches(launch, block), held), staged);
    if (pool * CHUNK_BYTES > capabilities->max_shared_bytes)
        return false;

    matrices_define(launch, capabilities, block, (int)pool);
    launch_define(launch, "WIDTH", width);
    launch_define(launch, "VALUES", values);
    launch_define(launch, "RAGGED_COLUMNS", group_size(columns) % block.columns != 0);
    launch_define(launch, "VALUES_ALONG_COLUMNS", is_along_columns);
    nested_define_softmax(launch);
    contraction_set_tiles(launch, divide_up(group_size(rows), block.rows),
                          divide_up(group_size(across), width), 1);
    estimate(arrangement, capabilities, block, width, values);
    return true;
}
