// The contraction kernels for GPUs, at the layouts that they treat in ways of their own.
#include "runtime/features.h"
#include "runtime/numbers.h"
#include "runtime/parts.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

#include <criterion/parameterized.h>
#include <math.h>
#include <string.h>

TestSuite(blocks, .fini = release_kept);

struct product {
    const char *spec;
    int count;
    struct shape shapes[3];
};

// clang-format off
static const struct product products[] = {
    // Wide loads across the depth, and along it.
    {"ki,jk->ij", 2, {{2, {40, 72}}, {2, {36, 40}}}},
    // The output and an operand disagree on the columns' fastest axis, and the operands on the depth's.
    {"adb,cd->cba", 2, {{3, {5, 24, 32}}, {2, {3, 24}}}},
    {"adb,cd->cba", 2, {{3, {32, 2, 3}}, {2, {7, 2}}}},
    {"ikl,jlk->ij", 2, {{3, {9, 3, 48}}, {3, {5, 48, 3}}}},
    // Rows of the result that are not aligned, and lines of the operands that are but end in a part of a run.
    {"ik,kj->ij", 2, {{2, {19, 5}}, {2, {5, 75}}}},
    // A split depth, a batch, and an input that only the finish reads.
    {"bik,bkj,j->bij; sum(a * b) / 64 - c", 3, {{3, {2, 3, 16400}}, {3, {2, 16400, 5}}, {1, {5}}}},
};
// clang-format on

static const struct kernel *kernel_named(const char *name)
{
    const struct kernel *kernel = kernels;
    while (strcmp(kernel->name, name) != 0)
        kernel++;
    return kernel;
}

static const struct kernel *force_smallest_tile(const char *name)
{
    const struct kernel *kernel = kernel_named(name);
    if (!kernel_runs_on(kernel, test_capabilities()))
        cr_skip_test("this device, or this build, cannot run %s", name);
    test_force_kernel(kernel, &kernel->tiles[kernel->tile_count - 1]);
    return kernel;
}

static void check_product(const struct product *product, vke_dtype dtype)
{
    vke_tensor *operands[COUNT_OF(product->shapes)] = {0};
    for (int index = 0; index < product->count; index++)
        operands[index] = kept_whole(dtype, product->shapes[index]);
    cr_expect(test_reaches_forced_tile(product->spec, product->count, operands), "%s",
              product->spec);
    expect_like_reference(product->spec, product->count, operands, 0);
}

static void check_products(vke_dtype dtype, int count)
{
    for (int index = 0; index < count; index++)
        check_product(&products[index], dtype);
}

// Of two 2 × 3 matrices, which leave most of a tile to padding.
static void check_values(vke_dtype dtype, const char *spec, const element *left_values,
                         const element *right_values)
{
    vke_tensor *left = tensor_of(dtype, SHAPE(2, 3), left_values);
    vke_tensor *right = tensor_of(dtype, SHAPE(2, 3), right_values);
    expect_like_reference(spec, OPERANDS(left, right), 0);
    vke_tensor_release(left);
    vke_tensor_release(right);
}

Test(blocks, layouts_in_shared_memory)
{
    force_smallest_tile("contract_shared");
    check_products(VKE_F32, COUNT_OF(products));
}

Test(blocks, layouts_on_matrix_units)
{
    force_smallest_tile("contract_matrices");
    check_products(VKE_F16, COUNT_OF(products));
}

// Where the reference would take too long, the scalar kernels stand in for it.
static void expect_like_scalar_kernels(const char *spec, int count, vke_tensor *const operands[],
                                       double tolerance)
{
    struct choice forced = test_device()->kernel_options.forced;
    cr_expect(test_reaches_forced_tile(spec, count, operands), "%s", spec);
    vke_tensor *result = KEPT(vke_einsum, spec, count, operands);
    test_force_kernel(kernel_named("columns_scalar"), NULL);
    element *expected = tensor_elements(KEPT(vke_einsum, spec, count, operands));
    expect_elements(spec, result, expected, tolerance);
    free(expected);
    test_force_kernel(forced.kernel, forced.tile);
}

static void check_copied(const char *spec, vke_tensor *left, vke_tensor *right, int copies)
{
    cr_expect_geq(test_count_launches(spec, OPERANDS(left, right)), 1 + copies, "%s", spec);
    expect_like_scalar_kernels(spec, OPERANDS(left, right), 0);
}

static void check_copies(vke_dtype dtype, int unaligned_copies)
{
    check_copied("ik,kj->ij", kept_whole(dtype, SHAPE(797, 67)), kept_whole(dtype, SHAPE(67, 805)),
                 unaligned_copies);
    check_copied("bdac,becd->bea", kept_whole(dtype, SHAPE(2, 16, 130, 24)),
                 kept_whole(dtype, SHAPE(2, 190, 24, 16)), 1);
}

Test(blocks, operands_that_are_fetched_badly_are_copied_first)
{
    test_device_narrow(leave_one_unit);
    force_smallest_tile("contract_shared");
    check_copies(VKE_F32, 1);
}

Test(blocks, operands_are_copied_for_the_matrix_units)
{
    test_device_narrow(leave_one_unit);
    force_smallest_tile("contract_matrices");
    check_copies(VKE_F16, 2);
}

// Runs of two elements, a result of 16 bits, and the tile that leaves out rows.
Test(blocks, staged_stores_of_other_tiles_and_dtypes)
{
    const struct kernel *kernel = force_smallest_tile("contract_shared");
    static const vke_dtype dtypes[] = {VKE_F64, VKE_BF16};
    for (int index = 0; index < COUNT_OF(dtypes); index++)
        if (test_has_dtype(dtypes[index]))
            for (int place = 1; place <= 4; place += 3)
                check_product(&products[place], dtypes[index]);
    const struct tile *tile = kernel->tiles;
    while (!tile->fits_rows)
        tile++;
    if (tile->threads <= test_capabilities()->max_workgroup_size) {
        test_force_kernel(kernel, tile);
        check_product(&products[1], VKE_F32);
    }
}

static struct matrix_shape borrowed_shape;

static void borrow_shape(struct capabilities *capabilities)
{
    if (capabilities->matrix.rows > 0)
        capabilities->matrix = borrowed_shape;
}

// Those of NVIDIA, of which AMD has the first, and that of Intel.
ParameterizedTestParameters(blocks, matrices_of_other_devices)
{
    static struct matrix_shape shapes[] = {{16, 16, 16}, {16, 8, 16}, {16, 8, 8}, {8, 16, 16}};
    return cr_make_param_array(struct matrix_shape, shapes, COUNT_OF(shapes));
}

// A lavapipe with NVIDIA's extension makes any shape out of its 8×8×8. It does so unasked, which
// the validation layer would object to.
ParameterizedTest(const struct matrix_shape *shape, blocks, matrices_of_other_devices)
{
    setenv("VKE_TEST_VALIDATION", "0", 1);
    borrowed_shape = *shape;
    test_device_narrow(borrow_shape);
    const struct candidate *device = &parts_of(test_device()->runtime)->physical;
    if (!strstr(device->info.driver, "llvmpipe") ||
        !has_extension(device->handle, "VK_NV_cooperative_matrix2"))
        cr_skip_test("this device has no other shapes than those that it lists");
    const struct kernel *kernel = force_smallest_tile("contract_matrices");
    // Wide loads either way, and ragged rows. The other layouts do not depend on the shape.
    check_product(&products[0], VKE_F16);
    check_product(&products[4], VKE_F16);
    test_force_kernel(kernel, &kernel->tiles[kernel->tile_count - 2]);
    check_product(&products[1], VKE_F16);
}

Test(blocks, padding_of_matrices_adds_no_nan)
{
    force_smallest_tile("contract_matrices");
    check_values(VKE_F16, "ik,jk->ij", (element[]){1, 2, INFINITY, 4, 5, 6},
                 (element[]){1, 2, 3, 4, 5, INFINITY});
}

Test(blocks, matrices_sum_in_f32)
{
    force_smallest_tile("contract_matrices");
    check_values(VKE_F16, "ik,jk->ij; sum(a * b) - 90000", (element[]){300, 1, 1, 300, 2, 3},
                 (element[]){300, 1, 0, 300, 1, 2});
}

Test(blocks, matrices_never_narrow_f32)
{
    force_smallest_tile("contract_matrices");
    check_values(VKE_F32, "ik,jk->ij", (element[]){4097, 1, 1, 70001, 2, 3},
                 (element[]){1, 1, 0, 3, 1, 2});
}

// The first product's 2049 is exact in f32, and 2048 in f16.
static void expect_chain(bool allows_narrowing, double expected)
{
    force_smallest_tile("contract_matrices");
    vke_tensor *first = keep(tensor_of(VKE_F16, SHAPE(2, 2), (element[]){2048, 1, 2048, 1}));
    vke_tensor *ones = kept_full(VKE_F16, SHAPE(2, 2), 1), *result = NULL;
    const char *spec = "ik,kj,jl->il; sum[j](abs(sum[k](a * b)) * c) - 4096";
    vke_tensor *operands[] = {first, ones, ones};
    vke_plan_params params = {sizeof params, spec, .operand_count = 3, .operands = operands,
                              .allows_narrowing = allows_narrowing};
    vke_plan *plan = NULL;
    MUST(vke_plan_create(test_device(), &params, &plan));
    MUST(vke_plan_run(plan, 3, operands, NULL, &result));
    vke_plan_release(plan);
    expect_elements(spec, keep(result), (element[]){expected, expected, expected, expected}, 0);
}

Test(blocks, an_intermediate_is_not_narrowed_unasked)
{
    expect_chain(false, 2);
}

Test(blocks, an_intermediate_is_narrowed_where_that_is_allowed)
{
    expect_chain(true, 0);
}

static void check_nested(const char *spec, struct shape queries, struct shape keys,
                         struct shape values, double tolerance)
{
    vke_tensor *operands[] = {kept_whole(VKE_F16, queries), kept_whole(VKE_F16, keys),
                              kept_whole(VKE_F16, values)};
    expect_like_scalar_kernels(spec, 3, operands, tolerance);
}

// Whole weights below 2049 are exact. Those of a softmax are rounded to 11 bits, as the result is.
Test(blocks, both_products_of_attention_on_matrix_units)
{
    const char *attention = "hqd,kd,kv->hqv; sum[k](softmax[k](where(index(k) + 20 >= index(q), "
                            "sum[d](a * b) / 4, -inf)) * c)";
    test_device()->kernel_options.may_narrow = true;
    const struct kernel *kernel = force_smallest_tile("nested_matrices");
    check_nested(attention, SHAPE(2, 41, 19), SHAPE(53, 19), SHAPE(53, 37), 0x1p-10);
    check_nested("bdq,bkd,bvk->bqv; sum[k](maximum(sum[d](a * b), 1) * c) / 8", SHAPE(2, 8, 24),
                 SHAPE(2, 40, 8), SHAPE(2, 5, 40), 0);
    test_force_kernel(kernel, kernel->tiles);
    check_nested(attention, SHAPE(2, 70, 40), SHAPE(75, 40), SHAPE(75, 72), 0x1p-10);
}

// Their exponentials are the device's own, of whose special values Vulkan says little. The rows'
// scores are plain, far apart, all -inf, and with a NaN or an infinity.
Test(blocks, weights_for_matrix_units_keep_their_special_values)
{
    const char *spec = "qd,kd,kv,qk->qv; sum[k](softmax[k](sum[d](a * b) + d) * c)";
    enum { QUERIES = 6, KEYS = 40 }; // of which every other one is alike
    const element pairs[QUERIES][2] = {
        {3, 3}, {0, -60000}, {-INFINITY, 9}, {-INFINITY, -INFINITY}, {NAN, 0}, {0, INFINITY}};
    const element expected[] = {3, 6, 2, 4, 4, 8, NAN, NAN, NAN, NAN, NAN, NAN};
    element biases[QUERIES * KEYS], values[KEYS * 2];
    for (int index = 0; index < COUNT_OF(biases); index++)
        biases[index] = pairs[index / KEYS][index % 2];
    for (int index = 0; index < COUNT_OF(values); index++)
        values[index] = (element[]){2, 4, 4, 8}[index % 4];
    test_device()->kernel_options.may_narrow = true;
    force_smallest_tile("nested_matrices");
    vke_tensor *operands[] = {kept_full(VKE_F16, SHAPE(QUERIES, 3), 1),
                              kept_full(VKE_F16, SHAPE(KEYS, 3), 1),
                              keep(tensor_of(VKE_F16, SHAPE(KEYS, 2), values)),
                              keep(tensor_of(VKE_F16, SHAPE(QUERIES, KEYS), biases))};
    cr_expect(test_reaches_forced_tile(spec, 4, operands));
    expect_elements(spec, KEPT(vke_einsum, spec, 4, operands), expected, 0);
}
