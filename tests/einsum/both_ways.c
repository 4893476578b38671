// A device that must not wait, as an adopted one, checks the operands and picks the way by itself.
#include "einsum/plan.h"
#include "tests/einsum/plan_support.h"
#include "tests/support/kept.h"

TestSuite(both_ways, .fini = release_kept);

// It is run into `c`, and so comes out wrong if both ways run.
static const char *const spec =
    "qd,kd,q->q; c + sum[k](relu(sum[d](a * b)) * (index(k) <= index(q)))";

static void forbid_waits(struct capabilities *capabilities)
{
    leave_one_unit(capabilities);
    capabilities->never_waits = true;
}

static int64_t length(void)
{
    return test_capabilities()->kind == VKE_DEVICE_CPU ? 4600 : 2600;
}

// Each row sees one more key. A NaN in the last is hidden by no multiplied mask. Returns how often
// the run waited.
static int64_t check(int64_t min_slices, bool has_nan, const vke_run_params *params)
{
    vke_tensor *ones = kept_full(VKE_F32, SHAPE(length(), 2), 1), *keys = ones;
    vke_tensor *rows = kept_full(VKE_F32, SHAPE(length()), 5);
    if (has_nan)
        keys = KEPT(vke_einsum, "kd->kd; where(index(k) == size(k) - 1, nan, a)", 1, &ones);
    struct plan_case made = {spec, 3, {ones, keys, rows}};
    vke_plan *plan = case_plan(&made, (vke_plan_params){.min_slices = min_slices});
    cr_assert_gt(plan->program->plan.operand_bound, 0);
    MUST(vke_device_wait(test_device()));

    int64_t waits = -statistics_now().waits;
    MUST(vke_plan_run_into(plan, 3, made.operands, params, rows));
    waits += statistics_now().waits;
    const char *count_right = has_nan ? "q->; sum(isnan(a))" : "q->; sum(a == 7 + 2 * index(q))";
    expect_elements(count_right, KEPT(vke_einsum, count_right, 1, &rows), (element[]){length()}, 0);
    vke_plan_release(plan);
    return waits;
}

Test(both_ways, just_the_one_that_suits_the_operands_runs)
{
    test_device_narrow(forbid_waits);
    cr_expect_eq(check(0, false, NULL), 0);
    cr_expect_eq(check(0, true, NULL), 0);
}

Test(both_ways, so_it_is_with_slices_and_their_copies)
{
    test_device_narrow(forbid_waits);
    cr_expect_eq(check(2, false, NULL), 0);
    cr_expect_eq(check(2, true, NULL), 0);
}

static void shorten_submits(struct capabilities *capabilities)
{
    forbid_waits(capabilities);
    capabilities->max_submit_cost = 5e5;
}

static bool note_progress(void *context, double fraction)
{
    double *last = context;
    // Planning reports 0.
    cr_expect(fraction == 0 || (fraction >= *last && fraction <= 1), "%g follows %g", fraction,
              *last);
    *last = fraction;
    return true;
}

Test(both_ways, progress_goes_once_through_both)
{
    test_device_narrow(shorten_submits);
    double last = 0;
    check(0, false,
          &(vke_run_params){sizeof(vke_run_params), .progress = note_progress,
                            .progress_context = &last});
    cr_expect_gt(last, 0.5);
}
