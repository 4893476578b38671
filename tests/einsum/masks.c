// A mask of positions, whose ends are skipped, against the same mask given as an operand.
#include "einsum/plan.h"
#include "runtime/numbers.h"
#include "tests/einsum/plan_support.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

#include <math.h>
#include <stdio.h>

TestSuite(masks, .fini = release_kept);

static int64_t side(void)
{
    test_device_narrow(leave_one_unit);
    return test_capabilities()->kind == VKE_DEVICE_CPU ? 2300 : 650;
}

// `formula` has one %s, for the mask.
static void check(const char *output, const char *formula, const char *mask,
                  vke_tensor *const given[3], double tolerance)
{
    char spec[256], body[200];
    (void)snprintf(spec, sizeof spec, "qd,kd,kv->qk; %s", mask);
    vke_tensor *operands[] = {given[0], given[1], given[2], KEPT(vke_einsum, spec, 3, given)};
    (void)snprintf(body, sizeof body, formula, "d");
    (void)snprintf(spec, sizeof spec, "qd,kd,kv,qk->%s; %s", output, body);
    element *expected = tensor_elements(KEPT(vke_einsum, spec, 4, operands));

    (void)snprintf(body, sizeof body, formula, mask);
    (void)snprintf(spec, sizeof spec, "qd,kd,kv->%s; %s", output, body);
    cr_expect(test_skips_masked_ends(spec, 3, given), "%s", spec);
    expect_elements(spec, KEPT(vke_einsum, spec, 3, given), expected, tolerance);
    free(expected);
}

static void make_operands(int64_t length, vke_tensor *operands[3])
{
    for (int index = 0; index < 3; index++)
        operands[index] = kept_whole(VKE_F32, SHAPE(length, 2));
}

static const char *const attention = "sum[k](softmax[k](where(%s, sum[d](a * b), -inf)) * c)";

Test(masks, attention_with_a_causal_mask_and_with_a_window)
{
    vke_tensor *operands[3];
    make_operands(side(), operands);
    check("qv", attention, "index(k) <= index(q)", operands, 2e-6);
    check("qv", attention, "abs(index(k) - index(q)) < 50", operands, 2e-6);
}

// The first rows see the first keys and the last, and the others have an end beside their gap.
Test(masks, a_gap_between_the_keys_is_skipped_and_a_nan_in_it_still_shows)
{
    vke_tensor *operands[3];
    make_operands(2 * side(), operands);
    operands[2] = KEPT(vke_einsum, "kv->kv; where(index(k) == size(k) // 2 and index(v), nan, a)",
                       1, &operands[2]);
    check("qv", attention, "(index(q) - index(k)) % size(k) < 70 or index(k) // 4 == 0", operands,
          2e-6);
}

// The step has eight tensors, so its ends join it in a further one.
Test(masks, one_with_data_beside_its_positions_needs_no_spare_input)
{
    const char *visible = "abs(index(k) - index(q)) < 200";
    char spec[200];
    vke_tensor *operands[6];
    make_operands(side(), operands);
    operands[3] = operands[4] =
        KEPT(vke_einsum, "qd->q; index(q) // 300 + 0 * sum(a)", 1, operands);
    (void)snprintf(spec, sizeof spec, "q,k->qk; a == b and %s", visible);
    operands[5] = KEPT(vke_einsum, spec, 2, &operands[3]);
    element *expected = tensor_elements(
        KEPT(vke_einsum,
             "qd,kd,kv,q,k,qk->qv; 1 + sum[k](softmax[k](where(f, sum[d](a * b), -inf)) * c)", 6,
             operands));
    (void)snprintf(
        spec, sizeof spec,
        "qd,kd,kv,q,k->qv; 1 + sum[k](softmax[k](where(d == e and %s, sum[d](a * b), -inf)) * c)",
        visible);
    cr_expect(test_skips_masked_ends(spec, 5, operands));
    expect_elements(spec, KEPT(vke_einsum, spec, 5, operands), expected, 2e-6);
    free(expected);
}

// Zero times either is NaN, in the rows that do not see it too.
Test(masks, a_hidden_nan_or_infinity_still_shows)
{
    vke_tensor *operands[3];
    make_operands(side(), operands);
    operands[2] =
        KEPT(vke_einsum, "kv->kv; where(index(k) == size(k) - 9, where(index(v), nan, inf), a)", 1,
             &operands[2]);
    operands[0] = KEPT(vke_einsum, "qd->qd; a / 8", 1, operands);
    check("qv", attention, "index(k) <= index(q)", operands, 2e-6);
}

Test(masks, one_that_is_added_or_multiplied_is_skipped_too)
{
    vke_tensor *operands[3];
    make_operands(4 * side(), operands);
    check("qv", "sum[k](softmax[k](sum[d](a * b) / 2 + where(%s, 0, -inf)) * c)",
          "index(k) <= index(q)", operands, 2e-6);
    check("q", "sum[k](relu(sum[d](a * b)) * (%s))", "index(k) > index(q)", operands, 0);
    check("q", "sum[k](exp(-sum[d]((a - b)^2)) * (%s))", "index(k) > index(q)", operands, 2e-6);
}

// The first factor is negative, so every zero is too. The sum loses that, and the divisor shows it.
Test(masks, the_zeros_of_a_multiplied_one_keep_their_sign_where_it_shows)
{
#define HELD "qd,kd->; let s = (-1 - abs(sum[d](a * b))) * (index(k) <= index(q)); "
    int64_t length = side();
    vke_tensor *halves = kept_full(VKE_F32, SHAPE(length, 256), 1.0 / 16);
    struct plan_case summed = {HELD "sum[q](sum[k](s) / sum[qk](abs(s)))", 2, {halves, halves}};
    vke_plan *plan = case_plan(&summed, (vke_plan_params){0});
    cr_expect(plan->program->plan.schedules[0].skips_masked_ends);
    expect_elements(summed.spec, KEPT(vke_plan_run, plan, 2, summed.operands, NULL),
                    (element[]){-1}, 1e-6);
    vke_plan_release(plan);
    const char *divided = HELD "sum[q](max[k](1 / s) / sum[qk](abs(s)))";
    expect_elements(divided, KEPT(vke_einsum, divided, 2, summed.operands),
                    (element[]){-0.5L / (long double)(length + 1)}, 1e-9);
}

// The large queries give the first row a score that is lower still, so it weighs the masked ones.
Test(masks, a_very_low_score_hides_unless_the_others_are_lower)
{
    const char *formula = "sum[k](softmax[k](where(%s, sum[d](a * b), -1e6)) * c)";
    vke_tensor *operands[3];
    make_operands(4 * side(), operands);
    check("qv", formula, "index(k) <= index(q)", operands, 2e-6);
    operands[0] = KEPT(vke_einsum, "qd->qd; where(index(q) == 0, -2000, a)", 1, operands);
    operands[1] = KEPT(vke_einsum, "kd->kd; where(index(k) == 0, 500, a)", 1, &operands[1]);
    check("qv", formula, "index(k) <= index(q)", operands, 2e-6);
}

// Only the last row sees the last key. Its scores are NaN, or overflow to an infinity.
Test(masks, what_an_added_mask_does_not_hide_still_shows)
{
    const char *spec = "qd,kd->; sum[q](isnan(logsumexp[k](sum[d](a * b) + where(index(k) <= "
                       "index(q), 0, -inf))))";
    static const char *const spoilers[] = {"kd->kd; where(index(k) == size(k) - 1, nan, a)",
                                           "kd->kd; where(index(k) == size(k) - 1, 3e38, a)"};
    int64_t length = 4 * side();
    vke_tensor *ones = kept_full(VKE_F32, SHAPE(length, 2), 1);
    struct plan_case made = {spec, 2, {ones, ones}};
    vke_plan *plan = case_plan(&made, (vke_plan_params){0});
    cr_expect_gt(plan->program->plan.operand_bound, 0);
    for (int index = 0; index < COUNT_OF(spoilers); index++)
        expect_elements(spoilers[index],
                        KEPT(vke_plan_run, plan,
                             OPERANDS(ones, KEPT(vke_einsum, spoilers[index], 1, &ones)), NULL),
                        (element[]){(element)(length - index)}, 0);
    expect_elements(spec, KEPT(vke_plan_run, plan, 2, made.operands, NULL), (element[]){0}, 0);
    vke_plan_release(plan);
}

// The masked value is not neutral here, and the first of equals wins.
Test(masks, any_fold_and_any_masked_value)
{
    vke_tensor *operands[3];
    make_operands(2 * side(), operands);
    check("q", "argmax[k](where(%s, sum[d](a * b), 8))", "index(k) > index(q)", operands, 0);
    check("q", "sum[k](where(%s, abs(sum[d](a * b)), 2))",
          "floor(index(k) / 64) <= floor(index(q) / 64)", operands, 0);
}

// The first rows see fewer keys than there are places, and get the first that they do not see.
Test(masks, a_top_k_leaves_out_the_last_keys)
{
    vke_tensor *operands[3];
    make_operands(2 * side(), operands);
    check("qn; n=4", "argtopk[k->n](where(%s, sum[d](a * b), -inf))", "index(k) <= index(q) - 300",
          operands, 0);
}

// The first has ends that change nothing, and the second has ends that count.
Test(masks, a_fold_over_both_of_its_axes)
{
    vke_tensor *operands[3];
    make_operands(2 * side(), operands);
    check("", "max[qk](where(%s, sum[d](a * b) - index(k) + index(q), -inf))",
          "index(k) > index(q) + 7", operands, 0);
    check("", "sum[qk](where(%s, sum[d](a * b), -1 / 4096))", "abs(index(k) - index(q)) < 9",
          operands, 1e-6);
}

// The last piece of the rows is shorter, and is in no band.
Test(masks, slices_of_the_rows_skip_their_ends_in_bands)
{
    static const char *const masks[] = {"index(k) <= index(q)", "(index(k) - index(q))^2 < 2500"};
    char spec[200], body[160];
    struct plan_case made = {spec, 3};
    make_operands(side() + 1, made.operands);
    for (int index = 0; index < COUNT_OF(masks); index++) {
        (void)snprintf(body, sizeof body, attention, masks[index]);
        (void)snprintf(spec, sizeof spec, "qd,kd,kv->qv; %s", body);
        vke_plan *plan = case_plan(&made, (vke_plan_params){.min_slices = 3});
        cr_expect_gt(plan->program->plan.slicing.band_count, 1, "%s", spec);
        element *expected = tensor_elements(KEPT(vke_einsum, spec, 3, made.operands));
        expect_elements(spec, KEPT(vke_plan_run, plan, 3, made.operands, NULL), expected, 2e-6);
        free(expected);
        vke_plan_release(plan);
    }
}
