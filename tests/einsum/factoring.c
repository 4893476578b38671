// A large fold over pairs is said as a sum of products where its operands allow that, and has the
// value of the formula as written whether they do or not.
#include "einsum/plan.h"
#include "runtime/numbers.h"
#include "tests/einsum/plan_support.h"
#include "tests/support/kept.h"

#include <float.h>
#include <stdio.h>

// So that this little work is worth a check.
static void narrow_device(void)
{
    test_device_narrow(leave_one_unit);
}

TestSuite(factoring, .init = narrow_device, .fini = release_kept);

enum { ROWS = 512, DEPTH = 64, COLUMNS = 512, COMPARED_ROWS = 2 };

static vke_tensor *first_rows(vke_tensor *matrix, int64_t length)
{
    return KEPT(vke_tensor_view, matrix, 2, (int64_t[]){COMPARED_ROWS, length},
                (int64_t[]){length, 1}, 0);
}

// Formulas of small whole numbers `a`, and of the place along the depth, `index(k)`.
struct operands {
    const char *left, *right;
};

static vke_tensor *made_by(const char *labels, const char *formula, vke_dtype dtype,
                           struct shape shape)
{
    char spec[128];
    (void)snprintf(spec, sizeof spec, "%s->%s; %s", labels, labels, formula);
    return KEPT(vke_einsum, spec, OPERANDS(kept_whole(dtype, shape)));
}

// One plan takes each of the operands in turn. Returns the bound that it checks them for.
static double check_in(vke_dtype dtype, const char *formula, const struct operands *each, int count)
{
    char spec[128];
    (void)snprintf(spec, sizeof spec, "ik,kj->ij; %s", formula);
    test_require_dtype(dtype);
    vke_plan *plan = NULL;
    for (const struct operands *own = each; own < each + count; own++) {
        struct plan_case made = {spec,
                                 2,
                                 {made_by("ik", own->left, dtype, SHAPE(ROWS, DEPTH)),
                                  made_by("kj", own->right, dtype, SHAPE(DEPTH, COLUMNS))}};
        plan = plan ? plan : case_plan(&made, (vke_plan_params){0});
        element *expected =
            reference_einsum(spec, OPERANDS(first_rows(made.operands[0], DEPTH), made.operands[1]));
        expect_elements(spec, first_rows(KEPT(vke_plan_run, plan, 2, made.operands, NULL), COLUMNS),
                        expected, dtype == VKE_F32 ? 1e-5 : 1e-13);
        free(expected);
    }
    double bound = plan->program->plan.operand_bound;
    vke_plan_release(plan);
    return bound;
}

#define CHECK_IN(dtype, formula, ...)                                                              \
    check_in(dtype, formula, (struct operands[]){__VA_ARGS__},                                     \
             COUNT_OF(((struct operands[]){__VA_ARGS__})))
#define CHECK(...) CHECK_IN(VKE_F32, __VA_ARGS__)

Test(factoring, what_a_choice_leaves_out_need_not_be_finite)
{
    cr_expect_gt(CHECK("sum(where(a > 0, a * b, 0))", {"a", "a"}, {"where(a > 0, a, nan)", "a"},
                       {"where(index(k) == 3, -1, a)", "where(index(k) == 3, inf, a)"},
                       {"where(a > 0, a, -3e38)", "a"}),
                 0);
    cr_expect_gt(CHECK("mean(where(a and b > 1, -a * b, 0))", {"a", "a"}), 0);
    cr_expect_gt(CHECK("sum(where(a, 0, b))", {"a", "a"},
                       {"where(index(k) == 3, nan, a)", "where(index(k) == 3, nan, a)"}),
                 0);
}

Test(factoring, a_choice_that_may_hide_a_division_by_zero_stays_a_choice)
{
    CHECK("sum(where(b != 0, a / b, 0))", {"a", "a"});
    CHECK("sum(where(a > 0, log(a) * b, 0))", {"a", "a"});
}

Test(factoring, a_masked_sum_is_not_minus_zero)
{
    CHECK("1 / sum(where(index(j) < 0, a * b, 0))", {"abs(a)", "-abs(a)"});
}

Test(factoring, a_divisor_may_be_zero_or_have_no_reciprocal)
{
    cr_expect_gt(CHECK("sum(a / b)", {"a", "a + 0.5"}, {"abs(a) + 1", "abs(a)"}, {"a", "a"},
                       {"a * 2^100", "2^127 + a"}, {"abs(a)", "where(a, inf, 2)"}),
                 0);
    cr_expect_gt(CHECK_IN(VKE_F64, "sum(a / b)", {"a", "a + 0.5"}, {"a * 2^1000", "2^1023 + a"}),
                 0);
}

Test(factoring, a_divisor_may_be_a_fold)
{
    const char *spec = "qd,kd,kv->qv; sum[k](c / (1 + exp(-sum[d](a * b) * 9)))";
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(ROWS, 2)),
                              kept_whole(VKE_F32, SHAPE(COLUMNS, 2)),
                              kept_whole(VKE_F32, SHAPE(COLUMNS, DEPTH))};
    vke_tensor *result = KEPT(vke_einsum, spec, 3, operands);
    operands[0] = first_rows(operands[0], 2);
    element *expected = reference_einsum(spec, 3, operands);
    expect_elements(spec, first_rows(result, DEPTH), expected, 1e-5);
    free(expected);
}

Test(factoring, exponentials_of_a_sum_do_not_overflow_apart)
{
    cr_expect_gt(CHECK("sum(exp(a + b))", {"a", "a"}, {"a + 200", "a - 200"},
                       {"where(a > 0, -inf, a)", "a"}, {"a + 22", "a + 22"}),
                 0);
    cr_expect_gt(CHECK("log(mean(exp(a - b)))", {"a - 22", "a + 22"}, {"a + 200", "a + 200"}), 0);
}

Test(factoring, an_exponent_may_be_scaled_and_have_more_addends)
{
    cr_expect_gt(CHECK("log(sum(exp(-(a + -0.5 * (b - a)) / 2)))", {"a", "a"}, {"a + 11", "a - 11"},
                       {"a - 120", "a - 280"}),
                 0);
    cr_expect_gt(CHECK("log(sum(exp(a + b + a)))", {"a + 11", "a + 11"}, {"a + 50", "a - 100"}), 0);
}

Test(factoring, addends_cancel_before_a_number_rounds_them)
{
    // One term outweighs the rest, so that the sum adds no error.
    const char *spec = "ik,kj->ij; sum(exp((a + b) * 0.7))";
    vke_tensor *left = made_by("ik", "where(index(k) == 3, 27 + sin(index(i) + a), -27)", VKE_F32,
                               SHAPE(ROWS, DEPTH)),
               *right = made_by("kj", "sin(index(j) + a) - 27", VKE_F32, SHAPE(DEPTH, COLUMNS));
    element *expected = reference_einsum(spec, OPERANDS(first_rows(left, DEPTH), right));
    expect_elements(spec, first_rows(KEPT(vke_einsum, spec, OPERANDS(left, right)), COLUMNS),
                    expected, 4 * FLT_EPSILON);
    free(expected);
}

// The maximum comes to a sum of its terms, which is moderate where they are not.
Test(factoring, addends_within_a_reduction_may_cancel)
{
    CHECK("m=2; logsumexp[k](max[m]((a + 1000) + (b - 1000) + (index(m) > 0)))", {"a", "a"});
}

Test(factoring, a_logsumexp_stays_stable)
{
    cr_expect_gt(CHECK("logsumexp(a + b)", {"a", "a"}, {"a + 22", "a + 22"}, {"a - 22", "a - 22"},
                       {"a + 200", "a + 200"}, {"a - 200", "a"}, {"where(a > 0, -inf, a)", "a"},
                       {"a - inf", "a"}, {"where(index(k) == 3, nan, a)", "a"}),
                 0);
    cr_expect_gt(CHECK_IN(VKE_F64, "logsumexp(a - b)", {"a + 290", "a - 290"},
                          {"a - 290", "a + 290"}, {"a - 500", "a + 500"}),
                 100);
}

Test(factoring, a_logsumexp_still_cancels_with_its_largest_term)
{
    CHECK("logsumexp(a + b) - max(a + b)",
          {"where(index(k) == 3, 27.3, 24 + a / 8)", "where(index(k) == 3, 27.3, 26 + a / 8)"});
}

Test(factoring, a_product_of_exponentials_is_that_of_a_sum)
{
    CHECK("log(prod(exp(-(a - b)^2 / size(k))))", {"a", "a"}, {"where(index(k) == 3, inf, a)", "a"},
          {"where(index(k) == 3, nan, a)", "a"});
}

Test(factoring, logic_takes_anything_but_zero_as_true)
{
    static const char *const formulas[] = {"sum(a and b)", "sum(a > 0 or b)", "mean(a or not b)",
                                           "any(a > 2 and b > 2 and index(k) < 9)"};
    for (int index = 0; index < COUNT_OF(formulas); index++)
        cr_expect_eq(CHECK(formulas[index], {"where(a == 1, nan, a)", "where(a == 2, inf, a)"}), 0);
}

Test(factoring, the_squares_in_a_norm_neither_overflow_nor_vanish)
{
    cr_expect_gt(
        CHECK("log(norm((a - b) / 9))", {"a", "a"}, {"a * 2^100", "a"}, {"a * 2^-100", "0 * a"}),
        0);
    cr_expect_gt(CHECK("log(norm(a * b))", {"a", "a"}, {"a * 2^-27", "a * 2^-27"},
                       {"a * 2^-40", "a * 2^-40"}, {"a * 2^39", "a * 2^39"}),
                 0);
    cr_expect_gt(CHECK("log(norm((a - b) / b))", {"a", "a + 0.5"}, {"a * 2^70", "a + 0.5"},
                       {"a + 0.5", "a"}),
                 0);
}
