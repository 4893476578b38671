// How folds are cut and launches dispatched, so that a GPU is full and its watchdog stays quiet.
#include "runtime/numbers.h"
#include "runtime/text.h"
#include "tests/planner/planning.h"

static struct capabilities large_gpu(void)
{
    struct capabilities gpu = made_up_gpu();
    gpu.vendor = VENDOR_NVIDIA;
    gpu.compute_units = 132;
    return gpu;
}

static void expect_bounded_dispatches(const char *spec, const char *sizes,
                                      struct capabilities device)
{
    struct plan plan;
    MUST(try_planning(spec, sizes, device, NULL, &plan));
    const struct schedule *schedule = plan.schedules;
    for (const struct planned_launch *launch = schedule->launches;
         launch < schedule->launches + schedule->launch_count; launch++) {
        int64_t at_once = launch->workgroups_at_once;
        double share = (double)smaller(at_once, launch->workgroups) / (double)launch->workgroups;
        cr_assert_leq(launch->cost * share, device.max_submit_cost, "%s: %s takes %g ms", spec,
                      launch->kernel->name, launch->cost * share / 1e6);
        cr_assert(at_once % device.compute_units == 0 && at_once <= device.max_workgroups);
    }
    plan_free(&plan);
}

Test(waves, no_dispatch_outlasts_a_submit_however_heavy_its_formula)
{
    static const char *const cases[][2] = {
        {"ik,kj->ij", "i=8000 j=8000 k=8000"},
        {"ik,kj->ij; sum(sin(a * b))", "i=2048 j=2048 k=16384"},
        {"ik,kj->ij; logsumexp(a * b)", "i=2048 j=2048 k=16384"},
        {"ik,kj->ij; max(a^b)", "i=64 j=64 k=100000"},
        {"ij->i; sum(sin(cos(sin(cos(sin(cos(sin(cos(a)))))))))", "i=1000 j=250000"},
        {"ij->ij; softmax[j](a) * sin(cos(sin(cos(sin(cos(a))))))", "i=1000 j=250000"},
        {"ij->ji; sin(a)", "i=16000 j=16000"},
    };
    struct capabilities integrated = large_gpu();
    integrated.compute_units = 12;
    integrated.max_submit_cost /= 4;
    for (int index = 0; index < COUNT_OF(cases); index++) {
        expect_bounded_dispatches(cases[index][0], cases[index][1], large_gpu());
        expect_bounded_dispatches(cases[index][0], cases[index][1], integrated);
    }
}

Test(waves, a_split_product_fills_its_last_wave_and_leaves_no_remainder)
{
    struct plan plan;
    MUST(try_planning("dca,cbd->ba", "a=384 b=376 c=376 d=384", large_gpu(), NULL, &plan));
    const struct schedule *schedule = plan.schedules;
    cr_assert_eq(schedule->launch_count, 2);
    int64_t workgroups = schedule->launches[0].workgroups;
    cr_expect_geq(10 * workgroups, 9 * round_up(workgroups, large_gpu().compute_units));
    plan_free(&plan);
}

Test(waves, sums_of_round_sizes_leave_no_remainder)
{
    static const char *const specs[] = {"ij->j", "ij->i", "ij->", "i,ij->j"};
    static const int sides[] = {2048, 3072, 4096, 6144, 8192, 16384};
    for (int spec = 0; spec < COUNT_OF(specs); spec++) {
        for (int side = 0; side < COUNT_OF(sides); side++) {
            struct text sizes = {0};
            struct plan plan;
            text_format(&sizes, "i=%1$d j=%1$d", sides[side]);
            MUST(try_planning(specs[spec], sizes.data, large_gpu(), NULL, &plan));
            const struct schedule *schedule = plan.schedules;
            int readers = 0;
            for (int index = 0; index < schedule->launch_count; index++)
                readers += schedule->launches[index].bindings[1].storage == STORAGE_OPERANDS;
            cr_expect(readers == 1 && schedule->launch_count <= 3,
                      "%s at %s: %d of %d launches read it", specs[spec], sizes.data, readers,
                      schedule->launch_count);
            plan_free(&plan);
            text_free(&sizes);
        }
    }
}
