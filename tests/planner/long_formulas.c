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
