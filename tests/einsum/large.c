// Sizes at which drivers and 32-bit arithmetic go wrong. The operands are made on the device, from
// their positions, so that the right answers are known without a reference.
#include "runtime/numbers.h"
#include "runtime/text.h"
#include "tests/support/reference.h"

#include <string.h>

static vke_tensor *filled(const char *formula, int64_t rows, int64_t columns)
{
    struct text spec = {0};
    vke_tensor *tensor = NULL;
    text_format(&spec, "->ij; i=%lld; j=%lld; %s", (long long)rows, (long long)columns, formula);
    MUST(vke_tensor_create(test_device(), VKE_F32, 2, (int64_t[]){rows, columns}, &tensor));
    MUST(vke_einsum_into(spec.data, 0, NULL, tensor));
    text_free(&spec);
    return tensor;
}

static vke_tensor *einsum(const char *spec, int count, vke_tensor *const operands[])
{
    vke_tensor *result = NULL;
    MUST(vke_einsum(spec, count, operands, &result));
    return result;
}

// Checks every element of a matrix on the host, and releases it.
static void expect_matrix(vke_tensor *tensor, float (*expected)(int64_t row, int64_t column))
{
    int64_t size = vke_tensor_size(tensor), columns = vke_tensor_shape(tensor)[1], wrong = 0;
    float *values = malloc((size_t)size * sizeof *values);
    if (!values)
        abort();
    MUST(vke_tensor_to_host(tensor, values, (size_t)size * sizeof *values));
    for (int64_t row = 0; row < size / columns; row++)
        for (int64_t column = 0; column < columns; column++)
            wrong += values[row * columns + column] != expected(row, column);
    cr_expect_eq(wrong, 0, "%lld elements are wrong", (long long)wrong);
    free(values);
    vke_tensor_release(tensor);
}

enum { DEEP = 3000017, MANY = 2703360, WIDE = 6007 };

static float deep_product(int64_t row, int64_t column)
{
    return (float)(DEEP - (row > column ? row : column));
}

Test(large, a_product_with_a_depth_of_millions)
{
    test_require_memory((int64_t)DEEP * 9 * 4);
    vke_tensor *left = filled("index(j) >= index(i)", 7, DEEP);
    vke_tensor *right = filled("index(i) >= index(j)", DEEP, 9);
    expect_matrix(einsum("ik,kj->ij", OPERANDS(left, right)), deep_product);
    vke_tensor_release(left);
    vke_tensor_release(right);
}

enum { TOKENS = 4102, HEADS = 31, FEATURES = 64 };

static float place_before_the_move(int64_t head, int64_t column)
{
    int64_t token = column / FEATURES;
    return (float)((token * HEADS + head) * FEATURES + column % FEATURES);
}

// Beyond a CPU's caches such lines are copied in an order that is neither tensor's.
Test(large, short_lines_change_places)
{
    vke_tensor *tokens = filled("index(i) * size(j) + index(j)", TOKENS, (int64_t)HEADS * FEATURES);
    expect_matrix(einsum("t(hd)->h(td); d=64", OPERANDS(tokens)), place_before_the_move);
    vke_tensor_release(tokens);
}

static float twice_the_column(int64_t row, int64_t column)
{
    return (float)(2 * column + 1 + row);
}

Test(large, more_workgroups_than_one_dispatch_takes)
{
    vke_tensor *ones = filled("1", 1, 2), *rows = filled("index(i) + index(j)", MANY, 2);
    expect_matrix(einsum("mk,nk->mn", OPERANDS(ones, rows)), twice_the_column);
    vke_tensor_release(rows);

    rows = filled("index(i) + index(j)", 2 * 65535 + 7, 2);
    // This kernel gives each output a workgroup of its own.
    const char *name =
        test_capabilities()->fast_loads == LOADS_UNIFORM ? "rows_uniform" : "rows_texel";
    const struct kernel *kernel = kernels;
    while (strcmp(kernel->name, name) != 0)
        kernel++;
    test_force_kernel(kernel, NULL);
    expect_matrix(einsum("mk,nk->mn", OPERANDS(ones, rows)), twice_the_column);
    vke_tensor_release(ones);
    vke_tensor_release(rows);
}

static float transposed(int64_t row, int64_t column)
{
    return (float)(column - 3 * row);
}

static float last_rows(int64_t row, int64_t column)
{
    return (float)(WIDE - 1 - row - 3 * column);
}

static float row_minimum(int64_t row, int64_t column)
{
    return (float)(row + column - 3 * (WIDE - 1));
}

// Past this a storage buffer binding would read zeros on some drivers.
Test(large, every_family_beyond_128_mebibytes)
{
    test_require_memory((int64_t)WIDE * WIDE * 4);
    vke_tensor *matrix = filled("index(i) - 3 * index(j)", WIDE, WIDE);
    vke_tensor *picker = filled("index(j) == size(j) - 1 - index(i)", 12, WIDE);
    expect_matrix(einsum("ij->ji", OPERANDS(matrix)), transposed);
    expect_matrix(einsum("ij->.j; max(a)", OPERANDS(matrix)), last_rows);
    expect_matrix(einsum("ij->i.; min(a)", OPERANDS(matrix)), row_minimum);
    expect_matrix(einsum("ik,kj->ij", OPERANDS(picker, matrix)), last_rows);
    vke_tensor_release(matrix);
    vke_tensor_release(picker);
}

static void shrink_limits(struct capabilities *capabilities)
{
    capabilities->max_span_bytes = 4 * KIB;
    capabilities->max_workgroups = 3;
}

// With these limits small tensors are split as those of many gigabytes are.
Test(large, steps_beyond_32_bit_offsets_are_split)
{
    test_device_narrow(shrink_limits);
    uint64_t state = 7;
    vke_tensor *left = small_whole_tensor(VKE_F32, SHAPE(67, 131), &state);
    vke_tensor *right = small_whole_tensor(VKE_F32, SHAPE(131, 45), &state);
    vke_tensor *line = small_whole_tensor(VKE_F32, SHAPE(5003), &state);
    expect_like_reference("ij->ji; a + index(i) * index(j)", OPERANDS(left), 0);
    expect_like_reference("ik,kj->ij; sum(a * b) - index(j)", OPERANDS(left, right), 0);
    expect_like_reference("ij->", OPERANDS(left), 0);
    expect_like_reference("i->; argmax(a + (index(i) == 4321) * 7)", OPERANDS(line), 0);
    vke_tensor_release(left);
    vke_tensor_release(right);
    vke_tensor_release(line);
}

Test(large, folds_of_several_axes_are_split_with_a_remainder)
{
    uint64_t state = 8;
    vke_tensor *tensor = small_whole_tensor(VKE_F32, SHAPE(37, 3, 41, 2, 19), &state);
    vke_tensor *bias = small_whole_tensor(VKE_F32, SHAPE(2, 3), &state);
    expect_like_reference("abcde,db->bd; 2 * sum(a) - b", OPERANDS(tensor, bias), 0);
    vke_tensor_release(tensor);
    vke_tensor_release(bias);
}
