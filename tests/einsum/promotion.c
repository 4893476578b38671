// What the vectors cannot say of mixed dtypes: the whole table, plans, and what the device lacks.
#include "runtime/numbers.h"
#include "tests/einsum/plan_support.h"
#include "tests/support/kept.h"
#include "tests/support/vectors.h"

#include <string.h>

TestSuite(promotion, .fini = release_kept);

Test(promotion, follows_pytorch)
{
    // The upper half of torch.promote_types(), row by row in the order of vke_dtype. But there
    // is no i16 for u8 with i8.
    const char *expected = "f16 f32 f32 f64 f16 f16 c64 c128 f16 f16 "
                           "bf16 f32 f64 bf16 bf16 c64 c128 bf16 bf16 "
                           "f32 f64 f32 f32 c64 c128 f32 f32 "
                           "f64 f64 f64 c128 c128 f64 f64 "
                           "i32 i64 c64 c128 i32 i32 "
                           "i64 c64 c128 i64 i64 "
                           "c64 c128 c64 c64 "
                           "c128 c128 c128 "
                           "u8 i64 "
                           "i8 ";
    for (vke_dtype left = 0; dtype_is_valid(left); left++) {
        for (vke_dtype right = left; dtype_is_valid(right); right++) {
            vke_dtype one = 0, other = 0;
            MUST(vke_dtype_promote(left, right, &one));
            MUST(vke_dtype_promote(right, left, &other));
            size_t length = strcspn(expected, " ");
            cr_expect(one == other && strncmp(expected, vke_dtype_name(one), length) == 0,
                      "%s with %s", vke_dtype_name(left), vke_dtype_name(right));
            expected += length + 1;
        }
    }
    EXPECT_REFUSED(vke_dtype_promote(VKE_F32, (vke_dtype)99, &(vke_dtype){0}), VKE_ERROR_DTYPE,
                   "99 is not a dtype");
}

static vke_plan_params product_of(const char *spec, int right_rank, const vke_dtype *dtypes)
{
    static const int64_t shape[] = {512, 512};
    static const int64_t *const shapes[] = {shape, shape};
    static const int ranks[][2] = {{2, 1}, {2, 2}};
    return (vke_plan_params){sizeof(vke_plan_params), spec,
                             .operand_count = 2,      .ranks = ranks[right_rank - 1],
                             .shapes = shapes,        .dtypes = dtypes};
}

Test(promotion, mixed_operands_keep_their_kernel_and_are_not_copied)
{
    static const vke_dtype narrow[] = {VKE_F16, VKE_BF16, VKE_I32, VKE_I8};
    for (int rank = 1; rank <= 2; rank++) {
        const char *spec = rank == 1 ? "ik,k->i" : "ik,kj->ij";
        vke_plan *plain = NULL, *mixed = NULL;
        vke_plan_params params = product_of(spec, rank, (vke_dtype[]){VKE_F32, VKE_F32});
        MUST(vke_plan_create(test_device(), &params, &plain));
        for (int index = 0; index < COUNT_OF(narrow); index++) {
            if (!test_has_dtype(narrow[index]))
                continue;
            params = product_of(spec, rank, (vke_dtype[]){narrow[index], VKE_F32});
            MUST(vke_plan_create(test_device(), &params, &mixed));
            const vke_plan_info *info = vke_plan_get_info(mixed);
            cr_expect(info->dtype == VKE_F32 && info->step_count == 1);
            cr_expect_str_eq(vke_plan_get_step(mixed, 0)->kernel,
                             vke_plan_get_step(plain, 0)->kernel);
            // A kernel may pack its operands, as it does in any dtype, but a vector needs none.
            cr_expect(rank == 2 || info->peak_memory <= vke_plan_get_info(plain)->peak_memory);
            vke_plan_release(mixed);
        }
        vke_plan_release(plain);
    }
}

Test(promotion, a_plan_holds_each_operand_to_its_dtype)
{
    vke_tensor *matrix = kept_full(VKE_I32, SHAPE(512, 512), 3),
               *vector = kept_full(VKE_F32, SHAPE(512), 0.5);
    vke_plan *plan = NULL;
    vke_plan_params params = product_of("ik,k->", 1, (vke_dtype[]){VKE_I32, VKE_F32});
    MUST(vke_plan_create(test_device(), &params, &plan));
    expect_elements("the plan", KEPT(vke_plan_run, plan, OPERANDS(matrix, vector), NULL),
                    (element[]){512 * 512 * 1.5}, 0);
    EXPECT_REFUSED(
        vke_plan_run(plan, OPERANDS(matrix, KEPT(vke_cast, vector, VKE_I32)), NULL, next_kept()),
        VKE_ERROR_DTYPE, "operand 1 is i32, but the plan is for f32");
    vke_plan_release(plan);
    params.dtypes = (vke_dtype[]){VKE_I32, (vke_dtype)99};
    EXPECT_REFUSED(vke_plan_create(test_device(), &params, &plan), VKE_ERROR_DTYPE, "99 is not");
    EXPECT_REFUSED(vke_apply_vector_in_place(matrix, VKE_ADD, vector, VKE_ROW), VKE_ERROR_DTYPE,
                   "add gives f32 here, which the tensor of i32 cannot hold");
}

static void take_wide_dtypes_away(struct capabilities *capabilities)
{
    capabilities->float64 = capabilities->int64 = false;
    capabilities->fast_loads = LOADS_VECTOR;
}

Test(promotion, one_that_the_device_cannot_hold_is_blamed_on_its_cause)
{
    test_device_narrow(take_wide_dtypes_away);
    vke_tensor *counts = kept_counting(VKE_I32, SHAPE(3), 1);
    expect_refusal("a mean", vke_einsum("i->; 1 + mean(a)", 1, &counts, next_kept()),
                   VKE_ERROR_UNSUPPORTED, "cannot compute with f64: cast an operand to f32", 9, 13);
    expect_refusal("argmax", vke_einsum("i->; argmax(a * 0.5)", 1, &counts, next_kept()),
                   VKE_ERROR_UNSUPPORTED, "integers that need fractions", 16, 19);
    vke_tensor *bytes = KEPT(vke_cast, counts, VKE_U8);
    expect_refusal("bytes", vke_einsum("i->i; a + 1", 1, &bytes, next_kept()),
                   VKE_ERROR_UNSUPPORTED, "cannot compute with i64: cast an operand to i32", 8, 9);
    expect_elements("beside i32", KEPT(vke_einsum, "i,i", OPERANDS(bytes, counts)), (element[]){14},
                    0);
    expect_elements("zeros", KEPT(vke_zeros, test_device(), VKE_I8, 0, NULL), (element[]){0}, 0);
}
