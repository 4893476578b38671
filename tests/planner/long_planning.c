// A plan's size does not follow its work, and a planning that is long all the same can be ended.
#include "runtime/numbers.h"
#include "tests/planner/planning.h"

static struct schedule schedule_facts(const char *spec, const char *sizes,
                                      struct capabilities device)
{
    struct plan plan;
    MUST(try_planning(spec, sizes, device, NULL, &plan));
    struct schedule facts = plan.schedules[0];
    plan_free(&plan);
    return facts;
}

Test(long_planning, a_million_times_the_work_takes_few_more_launches_to_describe)
{
    const struct capabilities devices[] = {made_up_gpu(), made_up_cpu(LOADS_UNIFORM)};
    static const char *const specs[] = {"i,j->; sum(abs(a - b))", "i,j->i; min(abs(a - b))",
                                        "i,j->i; argmin(abs(a - b))"};
    for (int index = 0; index < COUNT_OF(devices) * COUNT_OF(specs); index++) {
        const char *spec = specs[index / 2];
        struct schedule large = schedule_facts(spec, "i=6000011 j=6000023", devices[index % 2]);
        cr_expect_geq(large.launches_run, 36e12 / (1 << 30) / 2048, "%s", spec);
        cr_expect_leq(large.launch_count, 500, "%s: %d", spec, large.launch_count);
        cr_expect_leq(large.arena.bytes, 1 << 20, "%s: %zu", spec, large.arena.bytes);
    }
}

struct answers {
    struct watch watch;
    int yeses, questions;
};

static bool answer(void *context, double fraction)
{
    struct answers *answers = context;
    cr_expect_eq(fraction, 0);
    return ++answers->questions <= answers->yeses;
}

Test(long_planning, ends_at_a_no_and_asks_no_more)
{
    static const char *const cases[][2] = {
        {"ij,jk,kl,li,ik,jl->", "i=900 j=900 k=900 l=900"},
        {"i,j->; sum(abs(a - b))", "i=6000000 j=6000000"},
    };
    for (int index = 0; index < COUNT_OF(cases); index++) {
        // The first question is overdue.
        struct answers answers = {{answer, &answers, .next_question = 1e-9}};
        struct plan plan;
        cr_expect_eq(try_planning(cases[index][0], cases[index][1], made_up_gpu(),
                                  &(struct plan_options){.watch = &answers.watch}, &plan),
                     VKE_ERROR_CANCELLED);
        cr_expect_eq(answers.questions, 1);
        plan_free(&plan);
    }
}
