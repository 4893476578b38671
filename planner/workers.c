#include "planner/workers.h"

#include "runtime/large_stack.h"
#include "runtime/numbers.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <time.h>

enum { MOST_WORKERS = 64, NANOSECONDS_BETWEEN_LOOKS = 20000000, NANOSECONDS = 1000000000 };

struct crew {
    const struct jobs *jobs;
    double first_fraction;
    atomic_int started, done;
    _Atomic vke_status status; // the first failure, which ends all jobs
    char message[MESSAGE_BYTES];
};

int workers_available(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0
               ? (int)smaller(CPU_COUNT(&cores), MOST_WORKERS)
               : 1;
}

static void note(struct crew *crew, vke_status status)
{
    vke_status none = VKE_OK;
    if (status != VKE_OK && atomic_compare_exchange_strong(&crew->status, &none, status))
        (void)snprintf(crew->message, sizeof crew->message, "%s", error_message());
}

static void show_progress(const struct crew *crew)
{
    const struct jobs *jobs = crew->jobs;
    if (jobs->watch)
        jobs->watch->fraction = crew->first_fraction + jobs->share * crew->done / jobs->count;
}

static bool has_not_failed(void *context, double fraction)
{
    (void)fraction;
    return ((struct crew *)context)->status == VKE_OK;
}

static void take_jobs(struct crew *crew, struct watch *watch)
{
    for (int job = 0; crew->status == VKE_OK && (job = crew->started++) < crew->jobs->count;
         crew->done++)
        note(crew, crew->jobs->run(crew->jobs->context, job, watch));
}

static void *work(void *crew)
{
    take_jobs(crew, &(struct watch){has_not_failed, crew});
    return NULL;
}

static void watch_until_ended(struct crew *crew, pthread_t thread)
{
    struct timespec next;
    do {
        show_progress(crew);
        note(crew, watch_check(crew->jobs->watch));
        clock_gettime(CLOCK_REALTIME, &next);
        next.tv_nsec += NANOSECONDS_BETWEEN_LOOKS;
        next =
            (struct timespec){next.tv_sec + next.tv_nsec / NANOSECONDS, next.tv_nsec % NANOSECONDS};
    } while (pthread_timedjoin_np(thread, NULL, &next) != 0);
}

vke_status workers_do(const struct jobs *jobs)
{
    struct crew crew = {jobs, jobs->watch ? jobs->watch->fraction : 0};
    pthread_t threads[MOST_WORKERS];
    int count = 0, wanted = jobs->are_short ? 0 : (int)smaller(workers_available(), jobs->count);
    if (jobs->most_workers > 0)
        wanted = (int)smaller(wanted, jobs->most_workers);
    while (count < wanted && start_own_thread(work, &crew, &threads[count]))
        count++;
    if (count == 0)
        take_jobs(&crew, jobs->watch);
    while (count > 0)
        watch_until_ended(&crew, threads[--count]);
    show_progress(&crew);
    return crew.status == VKE_OK ? VKE_OK : fail(crew.status, "%s", crew.message);
}
