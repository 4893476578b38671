// Which folds join the map that reads them, and when the two are one launch.
#include "planner/launches/tuning.h"
#include "runtime/numbers.h"
#include "tests/planner/planning.h"

static const char softmax[] = "ij->ij; softmax[j](a)";

struct counts {
    int steps, launches;
};

static struct counts count_on(struct capabilities device, const char *spec, const char *sizes,
                              const struct plan_options *options)
{
    struct plan plan;
    MUST(try_planning(spec, sizes, device, options, &plan));
    struct counts counts = {plan.schedules[0].steps.count, plan.schedules[0].launch_count};
    plan_free(&plan);
    return counts;
}

Test(broadcasts, a_softmax_is_one_pass_over_whole_rows_and_stores_nothing)
{
    struct capabilities devices[] = {made_up_gpu(), made_up_cpu(LOADS_TEXEL),
                                     made_up_cpu(LOADS_UNIFORM)};
    const char *sizes[] = {"i=3000 j=4096", "i=3000 j=1000", "i=3000 j=256"};
    for (int index = 0; index < 9; index++) {
        struct plan plan;
        MUST(try_planning(softmax, sizes[index % 3], devices[index / 3], NULL, &plan));
        const struct schedule *schedule = plan.schedules;
        cr_expect(schedule->steps.count == 1 && schedule->launch_count == 1, "case %d", index);
        const struct planned_launch *launch = schedule->launches;
        // On lavapipe a workgroup takes rows of up to 4096 elements in all.
        int64_t in_turn = index / 3 > 0 ? (int64_t[]){1, 4, 16}[index % 3] : 1;
        cr_expect_eq(launch->workgroups, divide_up(3000, larger(launch->tile->rows, in_turn)));
        cr_expect_eq(schedule->scratch_count, 0);
        plan_free(&plan);
    }
}

Test(broadcasts, takes_any_fold_whose_one_reader_restores_its_labels)
{
    static const struct {
        const char *spec;
        int steps;
    } cases[] = {
        {"ij->ij; a - logsumexp[j](a)", 1},
        {"ij,j->ij; a / sqrt(mean[j](a^2) + 0.5) * b", 1},
        {"ijk->ijk; a / sum[jk](a)", 1},
        {"ij,ij->ij; a - max[j](b)", 1},
        // One step has up to three folds, all over the same row.
        {"ij->ij; (a - min[j](a)) / max[j](a)", 1},
        {"ij->i; max[j](a - mean[j](a))", 1},
        {"ij->ij; (a - min[j](a) - mean[j](a)) / max[j](a) * prod[j](a) + a * sum[j](a^2)", 3},
        {"ij->ij; (a - min[i](a)) / max[j](a)", 2},
        // The reader has other labels than the fold went over.
        {"ij,k->ijk; a * b - sum[j](a)", 2},
        {"ij,k->ik; b - sum[j](a)", 2},
        // An input counts once, however many passes read it.
        {"ij,ij,ij,ij->ij; a * b * c * d - max[j](a * b * c * d)", 1},
        {"ij,ij,j,j->ij; (a + b - mean[j](a + b)) / std[j](a + b) * c + d", 1},
        {"ij,ij,j,i,i->ij; let x = (a - d) * e; let g = b * c; g - mean[j](g) - x * mean[j](g * x)",
         1},
        // Together the two have more inputs than a step takes...
        {"ij,ij,ij,ij,ij,ij,ij,ij->ij; a * b * c * d - max[j](e * f * g * h)", 2},
        // ...or would have once taken apart, with those that hand the totals over.
        {"ij,ij,ij,ij,ij,ij->ij; add(...) - max[j](add(...))", 1},
        {"ij,ij,ij,ij,ij,ij->ij; (add(...) - max[j](add(...))) / min[j](a)", 2},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++)
        cr_expect_eq(count_on(made_up_gpu(), cases[index].spec, "i=64 j=64 k=2", NULL).steps,
                     cases[index].steps, "%s", cases[index].spec);
}

Test(broadcasts, a_total_does_not_make_what_reads_it_worth_storing)
{
    const char *spec = "td,td,d,d->td; let x = b + a * rsqrt(mean[d](a^2) + 1e-6) * c;"
                       "x * rsqrt(mean[d](x^2) + 1e-6) * d";
    cr_expect_eq(count_on(made_up_gpu(), spec, "t=2048 d=1536", NULL).steps, 1);
}

// Were the row maximum put off until the last step, the product would be alive beside the result.
Test(broadcasts, keeps_no_intermediate_alive_for_longer)
{
    const char *spec = "ik,kj,ij->ij; c - max[j](abs(sum[k](a * b)))";
    cr_expect_eq(count_on(made_up_gpu(), spec, "i=512 j=512 k=512", NULL).steps, 3);
}

Test(broadcasts, a_softmax_down_columns_is_one_launch_on_a_gpu)
{
    cr_expect_eq(count_on(made_up_gpu(), "ij->ij; softmax[i](a)", "i=1024 j=4096", NULL).launches,
                 1);
}

Test(broadcasts, is_taken_apart_where_a_workgroup_for_each_row_would_be_slow)
{
    static const char *const cases[][2] = {
        {"ij->ji; softmax[j](a)", "i=4096 j=4096"}, // the rows are strided in the output alone
        {softmax, "i=1000000 j=4"},                 // most threads would idle
        {softmax, "i=2 j=100000"},                  // most of the device would
        {softmax, "i=50 j=5000000"},                // the sum would be inaccurate
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        struct counts counts = count_on(made_up_gpu(), cases[index][0], cases[index][1], NULL);
        cr_expect(counts.steps == 1 && counts.launches > 1, "case %zu", index);
    }
}

Test(broadcasts, a_tight_memory_limit_slices_or_refuses_it_in_few_launches)
{
    static const struct {
        const char *spec, *sizes;
        double limit;
        bool is_refused;
    } cases[] = {
        {softmax, "i=1000000 j=4", 1e7, true},
        {softmax, "i=1000000 j=4", 16e6, true},
        {softmax, "i=20000000 j=4", 32e7 + 1024, false},
        {"ij->ij; a - mean[i](a)", "i=32 j=300000", 1e7, true},
        // The partial results of a cut fold are halved for room in the same way.
        {"ij->j", "i=1000 j=300000", 1e6, true},
    };
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        struct plan_options options = {.limits.memory = cases[index].limit,
                                       .limits.describes_refused_work = true};
        struct plan plan;
        MUST(try_planning(cases[index].spec, cases[index].sizes, made_up_cpu(LOADS_TEXEL), &options,
                          &plan));
        cr_expect_eq(plan.refusal != NULL, cases[index].is_refused, "case %zu", index);
        cr_expect_leq(plan.schedules[0].launch_count, 8, "case %zu", index);
        plan_free(&plan);
    }
}

static void record_the_opposite(void *context, const struct step *step, struct choice chosen)
{
    const struct kernel *rows = kernels;
    while (!rows->can_broadcast || rows->loads != LOADS_VECTOR)
        rows++;
    struct choice opposite =
        chosen.kernel ? (struct choice){0} : (struct choice){rows, rows->tiles};
    if (step->kind == STEP_BROADCAST)
        tuning_add(context, tuning_entry_of(step_class_of(step), opposite));
}

Test(broadcasts, tuning_overrules_the_estimate_either_way)
{
    static struct tuning tuned, watching = {.observe = record_the_opposite, .context = &tuned};
    struct plan_options before = {.kernels.tuning = &watching}, after = {.kernels.tuning = &tuned};
    cr_assert_eq(count_on(made_up_gpu(), softmax, "i=4096 j=4096", &before).launches, 1);
    cr_assert_eq(count_on(made_up_gpu(), softmax, "i=100000 j=8", &before).launches, 2);
    cr_expect_eq(count_on(made_up_gpu(), softmax, "i=4096 j=4096", &after).launches, 2);
    cr_expect_eq(count_on(made_up_gpu(), softmax, "i=100000 j=8", &after).launches, 1);
    cr_expect(tuning_entry_is_valid(&tuned.entries[0]) && tuning_entry_is_valid(&tuned.entries[1]));
}
