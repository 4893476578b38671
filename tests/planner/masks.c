// A mask saves work however it is spelled, wherever that cannot change the value.
#include "runtime/numbers.h"
#include "tests/planner/planning.h"
#include "tests/planner/specs.h"

#include <math.h>
#include <stdio.h>

Test(masks, a_causal_mask_saves_the_same_work_in_any_spelling)
{
    static const char *const spellings[] = {
        ATTEND("where(index(k) <= index(q), " SCORES ", -inf)"),
        ATTEND("where(index(q) >= index(k), " SCORES ", -inf)"),
        ATTEND("where(index(k) > index(q), -inf, " SCORES ")"),
        ATTEND("where(index(q) - index(k) + 1 > 0, " SCORES ", -inf)"),
        ATTEND("where(index(k) < index(q) + 1, sum[d](b * a), -inf) / sqrt(size(d))"),
        ATTEND(SCORES " + where(index(k) <= index(q), 0, -inf)"),
        ATTEND(SCORES " - where(index(k) > index(q), inf, 0)"),
        ATTEND("where(index(k) <= index(q), " SCORES ", -1e9)"),
        ATTEND(SCORES " + where(index(k) > index(q), -1e4, 0)"),
        ATTEND(SCORES " + (1 - (index(k) <= index(q))) * -3.4028234e38"),
        SHIFTED("where(index(k) <= index(q), " SCORES ", -inf)") "sum[k](e * c) / sum[k](e)",
        SHIFTED("where(index(k) <= index(q), " SCORES ", -1e9)") "sum[k](e / sum[k](e) * c)",
        HEADS "let s = " SCORES
              " + where(index(k) <= index(q), 0, -inf); sum[k](c * exp(s - logsumexp[k](s)))",
    };
    const char *sizes = "h=8 q=16384 k=16384 d=128 v=128";
    for (int device = 0; device < DEVICES; device++) {
        struct plan plain = plan_on(device, ATTEND(SCORES), sizes);
        double first = 0;
        for (int index = 0; index < COUNT_OF(spellings); index++) {
            struct plan plan = plan_on(device, spellings[index], sizes);
            double share = plan.schedules[0].cost / plain.schedules[0].cost;
            first = index == 0 ? share : first;
            cr_expect(share < 0.7 && fabs(share / first - 1) < 0.05, "%s on device %d costs %g",
                      spellings[index], device, share);
            plan_free(&plan);
        }
        plan_free(&plain);
    }
}

static bool assumes_moderation(const char *spec, const char *sizes)
{
    struct plan plan;
    MUST(try_planning(spec, sizes, made_up_gpu(), NULL, &plan));
    bool assumes = plan.operand_bound > 0;
    plan_free(&plan);
    return assumes;
}

Test(masks, a_run_checks_its_operands_only_where_that_pays)
{
    const char *added = ATTEND(SCORES " + where(index(k) <= index(q), 0, -inf)"),
               *large = "h=8 q=8192 k=8192 d=64 v=64";
    cr_expect(assumes_moderation(added, large));
    cr_expect_not(assumes_moderation(added, "h=1 q=1024 k=1024 d=64 v=64"));
    cr_expect_not(
        assumes_moderation(ATTEND("where(index(k) <= index(q), " SCORES ", -inf)"), large));
}

Test(masks, a_choice_asks_for_no_check_if_it_would_stay_a_choice)
{
    const char *sizes = "i=2048 j=2048 k=2048";
    cr_expect(assumes_moderation("ik,kj->ij; sum(where(a > 0, a * b, 0))", sizes));
    cr_expect_not(assumes_moderation("ik,kj->ij; sum(where(a > b, a, 0))", sizes));
}

// A row of nothing but low scores weighs them all, and so does one whose others may be as low.
Test(masks, a_low_score_hides_only_where_each_row_has_a_far_higher_one)
{
    static const struct {
        const char *test, *low;
        bool hides;
    } cases[] = {
        {"index(k) <= index(q)", "-1e9", true},
        {"index(k) < index(q)", "-1e9", false},
        {"index(k) > index(q)", "-1e9", false},
        {"(index(k) <= index(q)) and (index(q) - index(k) < 100)", "-1e9", true},
        {"(index(k) <= index(q)) * (index(q) != 5000)", "-1e9", false},
        {"index(k) <= index(q) - index(h) + 7", "-1e9", true},
        {"index(k) <= index(q) - index(h) + 6", "-1e9", false},
        {"index(k) <= index(q)", "-1e3", false},
    };
    for (int index = 0; index < COUNT_OF(cases); index++) {
        char spec[256];
        (void)snprintf(spec, sizeof spec, ATTEND("where(%s, " SCORES ", %s)"), cases[index].test,
                       cases[index].low);
        cr_expect_eq(assumes_moderation(spec, "h=8 q=8192 k=8192 d=64 v=64"), cases[index].hides,
                     "%s", spec);
    }
}

Test(masks, a_multiplied_mask_is_skipped_under_any_function_that_stays_finite)
{
    static const struct {
        const char *term;
        bool is_skipped;
    } cases[] = {
        {"exp(-" DISTANCE ")", true},
        {"exp(" DISTANCE ")", false},
        {"rsqrt(" DISTANCE " + 0.01)", true},
        {"rsqrt(" DISTANCE ")", false},
        {"log1p(" DISTANCE ")", true},
        {"log1p(" SCORES ")", false},
        {"exp(-norm[d](a - b))", true},
        {"max[d](abs(a - b))", true},
        {"(" SCORES " + 1)^3", true},
        {"(" SCORES " + 1)^40", false},
        {SCORES " * sigmoid(" SCORES ")", true},
        {"exp(clip(" SCORES ", -5, 5))", true},
        {SCORES " * 0.9^abs(index(i) - index(j))", true},
        {SCORES " * 0.9^(index(i) - index(j))", false},
    };
    for (int index = 0; index < COUNT_OF(cases); index++) {
        char spec[256];
        (void)snprintf(spec, sizeof spec, "id,jd,jv->iv; sum[j](%s * (index(j) <= index(i)) * c)",
                       cases[index].term);
        struct plan plan = plan_of(spec, "i=8192 j=8192 d=32 v=32");
        cr_expect_eq(plan.schedules[0].skips_masked_ends, cases[index].is_skipped, "%s", spec);
        plan_free(&plan);
    }
}

// The sign of a zero shows in a result, and in a divisor.
Test(masks, a_multiplied_mask_is_skipped_only_where_it_is_summed)
{
    const char *sizes = "i=16384 j=16384 d=64";
    cr_expect(
        assumes_moderation("id,jd->i; sum[j](tanh(" SCORES ") * (index(j) <= index(i)))", sizes));
    cr_expect_not(assumes_moderation("id,jd->ij; " SCORES " * (index(j) <= index(i))", sizes));
    cr_expect_not(assumes_moderation(
        "id,jd->i; sum[j](1 / (tanh(" SCORES ") * (index(j) <= index(i))))", sizes));
    // So it does where the masked matrix is held for two folds.
#define HELD "id,jd->i; let s = tanh(" SCORES ") * (index(j) <= index(i)); "
    sizes = "i=16384 j=16384 d=256";
    cr_expect(assumes_moderation(HELD "sum[j](s) / sum[ij](exp(s))", sizes));
    cr_expect_not(assumes_moderation(HELD "sum[j](s) / sum[ij](1 / s)", sizes));
    cr_expect_not(assumes_moderation(HELD "max[j](s) / sum[ij](s)", sizes));
}

Test(masks, a_score_of_zero_keeps_its_weight)
{
    static const char *const specs[] = {ATTEND(SCORES " * (index(k) <= index(q))"), HEADS
                                        "sum[k](softmax[k](where(index(k) <= index(q), " SCORES
                                        ", 0)) * index(k))"};
    for (int index = 0; index < COUNT_OF(specs); index++) {
        struct plan plan = plan_of(specs[index], "h=8 q=8192 k=8192 d=64 v=64");
        cr_expect_not(plan.schedules[0].skips_masked_ends, "%s", specs[index]);
        plan_free(&plan);
    }
}

static void expect_cheaper(const char *masked, const char *plain, const char *sizes,
                           int64_t min_slices)
{
    for (int device = 0; device < DEVICES; device++) {
        struct plan plans[2];
        struct plan_options options = {.limits.min_slices = min_slices};
        MUST(try_planning(masked, sizes, made_up(device), &options, &plans[0]));
        MUST(try_planning(plain, sizes, made_up(device), &options, &plans[1]));
        cr_expect_lt(plans[0].cost / plans[1].cost, 0.75, "%s on device %d costs %g", masked,
                     device, plans[0].cost / plans[1].cost);
        plan_free(&plans[0]);
        plan_free(&plans[1]);
    }
}

Test(masks, a_mask_saves_work_in_a_result_and_in_slices)
{
    expect_cheaper("ik,jk->ij; where(index(j) <= index(i), sum(a * b), 0)", "ik,jk->ij",
                   "i=8192 j=8192 k=2048", 0);
    expect_cheaper(ATTEND("where(index(k) <= index(q), " SCORES ", -inf)"), ATTEND(SCORES),
                   "h=1 q=65536 k=65536 d=64 v=64", 16);
}

Test(masks, a_mask_saves_work_in_a_matrix_that_is_held_in_blocks)
{
#define SHARES(matrix) "id,jd->i; let s = " matrix "; sum[j](s) / sum[ij](s)"
#define BOTH_WAYS(matrix) "id,jd->i; let s = " matrix "; sum[j](s^2) / sum[ij](abs(s))"
    static const char *const specs[][2] = {
        {SHARES("exp(" SCORES ")"), SHARES("where(index(j) <= index(i), exp(" SCORES "), 0)")},
        {BOTH_WAYS("tanh(" SCORES ")"),
         BOTH_WAYS("where(index(j) <= index(i), tanh(" SCORES "), 0)")},
        {BOTH_WAYS("tanh(" SCORES ")"), BOTH_WAYS("tanh(" SCORES ") * (index(j) <= index(i))")},
    };
    const char *sizes = "i=16384 j=16384 d=256";
    for (int device = 0; device < DEVICES; device++) {
        for (int index = 0; index < COUNT_OF(specs); index++) {
            struct plan plain = plan_on(device, specs[index][0], sizes);
            struct plan masked = plan_on(device, specs[index][1], sizes);
            double share = masked.schedules[0].cost / plain.schedules[0].cost;
            cr_expect_gt(masked.schedules[0].steps.order.sweep_count, 0);
            cr_expect_lt(share, 0.8, "%s: %g on device %d", specs[index][1], share, device);
            plan_free(&masked);
            plan_free(&plain);
        }
    }
}

static double share_of_plain(int device, const char *mask, const char *scores)
{
    const char *sizes = "h=8 q=8192 k=8192 d=64 v=64",
               *format = "hqd,hkd,hkv,q,k->hqv; sum[k](softmax[k](where(%s, %s, -inf)) * c)";
    double costs[2];
    for (int is_masked = 0; is_masked < 2; is_masked++) {
        char spec[320];
        (void)snprintf(spec, sizeof spec, format, is_masked ? mask : "1", scores);
        struct plan plan = plan_on(device, spec, sizes);
        cr_expect_eq(plan.slicing.count, 0, "%s", spec);
        cr_expect_leq(plan.schedules[0].steps.largest_intermediate, 8 * 8192 * 64, "%s", spec);
        costs[is_masked] = plan.cost;
        plan_free(&plan);
    }
    return costs[1] / costs[0];
}

// The heads share each of these, and the slopes leave the step no input for the totals of its ends.
Test(masks, one_of_many_parts_is_not_stored_and_saves_what_it_hides)
{
#define CAUSAL "index(k) <= index(q)"
    static const struct {
        const char *mask;
        double share;
    } cases[] = {
        {CAUSAL " and index(q) - index(k) < 256", 0.2},
        {"index(q) // 256 == index(k) // 256", 0.2},
        {CAUSAL " and index(k) >= index(q) - index(q) % 256", 0.2},
        {"(index(q) - index(k)) % size(k) < 256", 0.2},
        {CAUSAL " and (index(q) - index(k) < 256 or index(k) < 4)", 0.3},
        {CAUSAL " and index(q) - index(k) < 64 * (index(h) + 1)", 0.25},
        {"index(k) // 64 <= index(q) // 64", 0.75},
        {"e and " CAUSAL, 0.75},
    };
    for (int device = 0; device < DEVICES; device++) {
        for (int index = 0; index < COUNT_OF(cases); index++)
            for (int has_slopes = 0; has_slopes < 2; has_slopes++) {
                double share = share_of_plain(
                    device, cases[index].mask,
                    has_slopes ? SCORES " - 2^-index(h) * (index(q) - index(k))" : SCORES);
                cr_expect_lt(share, cases[index].share, "%s on device %d, with %d slopes, costs %g",
                             cases[index].mask, device, has_slopes, share);
            }
        cr_expect_lt(share_of_plain(device, "d == e and " CAUSAL, SCORES), 0.75);
    }
}

Test(masks, an_added_one_may_have_data_beside_its_positions)
{
    expect_cheaper("hqd,hkd,hkv,k->hqv; sum[k](softmax[k](" SCORES " + where(d and " CAUSAL
                   ", 0, -inf)) * c)",
                   ATTEND(SCORES), "h=8 q=8192 k=8192 d=64 v=64", 0);
}

Test(masks, a_mask_saves_work_in_a_fold_over_all_pairs_and_in_a_factor)
{
    expect_cheaper("id,jd->; sum[ij](where(index(i) < index(j), rsqrt(" DISTANCE "), 0))",
                   "id,jd->; sum[ij](rsqrt(" DISTANCE "))", "i=50000 j=50000 d=3", 0);
    expect_cheaper("ij,jd->id; sum((index(j) <= index(i)) * a * b)", "ij,jd->id",
                   "i=8192 j=8192 d=4096", 0);
}
