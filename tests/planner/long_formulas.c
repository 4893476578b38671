// Formulas at the limits of their length.
#include "runtime/numbers.h"
#include "runtime/text.h"
#include "tests/planner/planning.h"

#include <pthread.h>

struct job {
    struct text spec;
    vke_status status;
};

static void *plan_job(void *context)
{
    struct job *job = context;
    struct plan plan;
    job->status = try_planning(job->spec.data, "i=2", made_up_gpu(), NULL, &plan);
    plan_free(&plan);
    return NULL;
}

Test(long_formulas, an_exponent_is_not_taken_apart_once_for_each_use_of_a_name)
{
    enum { DOUBLINGS = 60 };
    struct text spec = {0};
    text_format(&spec, "ik,kj->ij; let s0 = a + b;");
    for (int index = 1; index <= DOUBLINGS; index++)
        text_format(&spec, "let s%d = (s%d + s%d) / 2;", index, index - 1, index - 1);
    text_format(&spec, "sum(exp(s%d))", DOUBLINGS);
    struct plan plan;
    cr_expect_eq(try_planning(spec.data, "i=512 j=512 k=64", made_up_gpu(), NULL, &plan), VKE_OK);
    plan_free(&plan);
    text_free(&spec);
}

Test(long_formulas, a_chain_takes_no_stack_for_its_length)
{
    static const char *const chains[][3] = {
        {"i->i; a", "+a", ""}, {"i->; sum(a", "*a", ")"}, {"i->; sum(a*a", "/a", ")"}};
    for (int index = 0; index < COUNT_OF(chains); index++) {
        struct job job = {0};
        text_format(&job.spec, "%s", chains[index][0]);
        for (int term = 0; term < 2040; term++)
            text_format(&job.spec, "%s", chains[index][1]);
        text_format(&job.spec, "%s", chains[index][2]);

        pthread_attr_t attributes;
        pthread_t thread;
        pthread_attr_init(&attributes);
        cr_assert_eq(pthread_attr_setstacksize(&attributes, 192 * KIB), 0);
        cr_assert_eq(pthread_create(&thread, &attributes, plan_job, &job), 0);
        pthread_join(thread, NULL);
        pthread_attr_destroy(&attributes);
        cr_expect_eq(job.status, VKE_OK, "%s", chains[index][0]);
        text_free(&job.spec);
    }
}
