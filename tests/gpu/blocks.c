// The contraction kernels for GPUs, at the layouts that they treat in ways of their own.
#include "runtime/features.h"
#include "runtime/numbers.h"
#include "runtime/parts.h"
#include "tests/support/forced.h"
#include "tests/support/reference.h"

#include <criterion/parameterized.h>
#include <math.h>
#include <string.h>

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
    // A split depth, a batch, and an input that only the finish reads.
    {"bik,bkj,j->bij; sum(a * b) / 64 - c", 3, {{3, {2, 3, 16400}}, {3, {2, 16400, 5}}, {1, {5}}}},
};
// clang-format on

static const struct kernel *force_smallest_tile(const char *name)
{
    const struct kernel *kernel = kernels;
    while (strcmp(kernel->name, name) != 0)
        kernel++;
    if (!kernel_runs_on(kernel, test_capabilities()))
        cr_skip_test("this device, or this build, cannot run %s", name);
    test_force_kernel(kernel, &kernel->tiles[kernel->tile_count - 1]);
    return kernel;
}

static void check_products(vke_dtype dtype, int count)
{
    uint64_t state = 1;
    for (const struct product *product = products; product < products + count; product++) {
        vke_tensor *operands[COUNT_OF(product->shapes)] = {0};
        for (int index = 0; index < product->count; index++)
            operands[index] = small_whole_tensor(dtype, product->shapes[index], &state);
        cr_expect(test_reaches_forced_tile(product->spec, product->count, operands), "%s",
                  product->spec);
        expect_like_reference(product->spec, product->count, operands, 0);
        for (int index = 0; index < product->count; index++)
            vke_tensor_release(operands[index]);
    }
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
    check_products(VKE_F16, COUNT_OF(products));
    test_force_kernel(kernel, &kernel->tiles[kernel->tile_count - 2]);
    check_products(VKE_F16, 2);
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
