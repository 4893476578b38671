// Formulas that plain floating-point evaluation, or a planner's reordering, would get wrong. The
// expected values are worked out here, without the binder.
#include "runtime/numbers.h"
#include "tests/einsum/plan_support.h"
#include "tests/support/kept.h"
#include "tests/support/reference_numbers.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TestSuite(exact, .fini = release_kept);

static void expect_values(const char *spec, int count, vke_tensor *const operands[],
                          const element *expected, double tolerance)
{
    expect_elements(spec, KEPT(vke_einsum, spec, count, operands), expected, tolerance);
}

#define VALUES(...) ((element[]){__VA_ARGS__})

static vke_tensor *ones_without_memory(vke_dtype dtype, int64_t length)
{
    return KEPT(vke_tensor_view, kept_full(dtype, SHAPE(1), 1), 1, &length, (int64_t[]){0}, 0);
}

Test(exact, positions_beyond_what_f32_counts)
{
    vke_tensor *ones = ones_without_memory(VKE_F32, (1 << 24) + 4);
    expect_values("i->; sum(where(index(i) == 16777217, a, 0))", 1, &ones, VALUES(1), 0);
    expect_values("i->; sum(index(i) >= size(i)) + max(index(i) - (size(i) - 2))", 1, &ones,
                  VALUES(1), 0);
}

TEST_EACH_DTYPE(exact_dtypes, arithmetic_on_positions)
{
    const struct {
        const char *spec;
        element expected[4];
    } cases[] = {
        {"i->i; index(i) + 16777217 - 4096 * 4096", {1, 2, 3, 4}},
        {"i->i; (index(i) + 100000)^2 - 10000000000 == 200001", {0, 1, 0, 0}},
        {"i->i; (2 - index(i)) * 9007199254740993 < -9007199254740992", {0, 0, 0, 1}},
        {"i->i; a * (abs(index(i) * 3000000001 - 6000000003) <= maximum(size(i), 3000000000))",
         {0, 0, 1, 1}},
    };
    vke_tensor *ones = kept_full(dtype, SHAPE(4), 1);
    for (int index = 0; index < COUNT_OF(cases); index++)
        expect_values(cases[index].spec, 1, &ones, cases[index].expected, 0);
    release_kept();
}

// Up to 2^20 either way these go through a real division, and the last case is just beyond that.
Test(exact, quotients_of_positions)
{
    vke_tensor *ones = ones_without_memory(VKE_F32, 1 << 21);
    static const int divisors[] = {1, 3, 255, 1048575, 16777217, 7};
    for (int index = 0; index < COUNT_OF(divisors); index++) {
        char spec[200];
        (void)snprintf(spec, sizeof spec,
                       "i->; let x = index(i) - %1$d; let r = x %% %2$d; sum(r < 0 or r >= %2$d or "
                       "x // %2$d * %2$d + r != x)",
                       (1 << 20) - (divisors[index] == 7), divisors[index]);
        expect_values(spec, 1, &ones, VALUES(0), 0);
    }
}

Test(exact, a_divisor_of_positions_wraps_in_i32)
{
    vke_tensor *zeros = kept_full(VKE_I32, SHAPE(4), 0);
    expect_values("i->i; a + index(i) // ((index(i) + 1) * 1073741824)", 1, &zeros,
                  VALUES(0, -1, -1, 0), 0);
}

Test(exact, large_whole_numbers_are_rounded_once_or_not_at_all)
{
    vke_tensor *ones = kept_full(VKE_F32, SHAPE(3), 1);
    // Just above a tie, by a bit that rounding the low word first would lose.
    long double above_tie = 0x1p56L + 0x1p32L + 1;
    expect_values("i->i; (index(i) - 1) * 72057598332895233", 1, &ones,
                  VALUES(-above_tie, 0, above_tie), 0);
    // Beyond 64 bits it is floating-point arithmetic again.
    expect_values("i->i; index(i) * 4611686018427387904 * 16", 1, &ones,
                  VALUES(0, 0x1p66L, 0x1p67L), 0);
    vke_tensor *target = kept_full(VKE_I32, SHAPE(3), 0);
    MUST(vke_einsum_into("i->i; (index(i) + 4096)^2 * (1 + 199 * (index(i) == 2))", 1, &ones,
                         target));
    expect_elements("into i32", target, VALUES(4096 * 4096, 4097 * 4097, INT32_MAX), 0);
}

Test(exact, a_literal_is_rounded_like_the_elements_that_it_is_compared_with)
{
    for (vke_dtype dtype = VKE_F16; dtype <= VKE_BF16; dtype++) {
        test_require_dtype(dtype);
        vke_tensor *operand = keep(tensor_of(dtype, SHAPE(4), VALUES(0.1L, -0.1L, 0.3L, 2049)));
        expect_values("i->i; a == 0.1", 1, &operand, VALUES(1, 0, 0, 0), 0);
        expect_values("i->i; (0.1 != abs(a)) + 2 * (a == 2049)", 1, &operand, VALUES(0, 0, 1, 3),
                      0);
        expect_values("i->i; (maximum(a, 0) >= 0.3) + (a <= 0.3)", 1, &operand, VALUES(1, 1, 2, 1),
                      0);
        expect_values("i->; min(a) == -0.1", 1, &operand, VALUES(1), 0);
        // What was computed is an f32, and so is the literal beside it.
        expect_values("i->i; a * 0 + 0.1 == 0.1", 1, &operand, VALUES(1, 1, 1, 1), 0);
    }
}

Test(exact, what_is_scaled_in_parentheses_is_scaled_first)
{
    vke_tensor *vector = kept_full(VKE_F32, SHAPE(1000), 1e20),
               *scale = kept_full(VKE_F32, SCALAR, 1e-20);
    vke_tensor *largest = kept_full(VKE_F32, SHAPE(1000), 3e38);
    expect_values("i,i->; sum((a * 1e-20) * (b * 1e-20))", OPERANDS(vector, vector), VALUES(1000),
                  1e-6);
    expect_values("i,i,->; mean((c * a) * (-b * 2 / 2e20))", OPERANDS(vector, vector, scale),
                  VALUES(-1), 1e-6);
    expect_values("i,j->; sum((a * 1e-19 * 1e-19) * (1e-30 * b))", OPERANDS(largest, largest),
                  VALUES(9e14), 1e-6);
    expect_values("i,j->; max((a + -3e38) + (b + -3e38))", OPERANDS(largest, largest), VALUES(0),
                  0);
}

Test(exact, a_scaled_product_is_still_a_contraction_with_a_path_of_four_factors)
{
    enum { SIDE = 256 };
    vke_tensor *matrix = kept_full(VKE_F32, SHAPE(SIDE, SIDE), 0x1p70);
    struct plan_case made = {"ik,kj->ij; sum((a * 2^-70) * (b * 2^-70))", 2, {matrix, matrix}};
    vke_plan *plan =
        case_plan(&made, (vke_plan_params){.path = (int[]){0, 2, 0, 1, 0, 1}, .path_length = 3});
    const vke_plan_info *info = vke_plan_get_info(plan);
    cr_expect_eq(info->path_length, 3);
    cr_expect_not_null(strstr(vke_plan_get_step(plan, info->step_count - 1)->kernel, "contract"));
    element *product = tensor_elements(KEPT(vke_plan_run, plan, 2, made.operands, NULL));
    cr_expect(product[0] == SIDE && product[SIDE * SIDE - 1] == SIDE);
    free(product);
    vke_plan_release(plan);
}

Test(exact, parentheses_round_a_true_product_leave_the_order_free)
{
    struct plan_case made = case_of("ij,jk,k->i; sum((a * b) * c)", "i=30 j=30 k=30", VKE_F32);
    vke_plan *plan = case_plan(&made, (vke_plan_params){0});
    cr_expect_eq(vke_plan_get_info(plan)->multiply_adds, 2 * 30 * 30);
    vke_plan_release(plan);
    case_release(&made);
}

Test(exact, log_softmax_subtracts_the_maximum_first)
{
    vke_tensor *low = kept_full(VKE_F32, SHAPE(1, 2), -1e9),
               *zeros = kept_full(VKE_F32, SHAPE(1, 2), 0);
    vke_tensor *mask = kept_full(VKE_F32, SHAPE(1), -1e9),
               *wide = kept_full(VKE_F32, SHAPE(1, 4), -1e9);
    const element *halves = VALUES(-M_LN2l, -M_LN2l);
    expect_values("ij->ij; a - logsumexp[j](a)", 1, &low, halves, 1e-6);
    expect_values("ij->ij; -logsumexp[j](a / 2) + a / 2", 1, &low, halves, 1e-6);
    expect_values("ij,i->ij; a + b - logsumexp[j](a + b)", OPERANDS(zeros, mask), halves, 1e-6);
    expect_values("ij,i->i; b - logsumexp(a)", OPERANDS(low, mask), halves, 1e-6);
    expect_values("ij,ik->i; logsumexp(a) - logsumexp(b)", OPERANDS(low, wide), halves, 1e-6);
}

static void expect_progression(vke_tensor *tensor, long double step, double tolerance)
{
    element *values = tensor_elements(tensor);
    for (int64_t index = vke_tensor_size(tensor) / 10; index < vke_tensor_size(tensor);
         index += 997)
        cr_assert(element_matches(values[index] / (step * index), 1, tolerance), "at %d",
                  (int)index);
    free(values);
}

Test(exact, a_progression_with_a_subnormal_step)
{
    enum { COUNT = 1000000 };
    expect_progression(KEPT(vke_linspace, test_device(), VKE_F32, 0, 1e-36, COUNT),
                       1e-36L / (COUNT - 1), 2e-7);
    expect_progression(
        KEPT(vke_arange, test_device(), VKE_F32, vke_real(0), vke_real(1e-36), vke_real(1e-42)),
        1e-42L, 2e-7);
    if (test_has_dtype(VKE_F64))
        expect_progression(KEPT(vke_linspace, test_device(), VKE_F64, 0, 1e-306, COUNT),
                           1e-306L / (COUNT - 1), 5e-16);
}
