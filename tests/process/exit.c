// Ways of ending with work queued. Each must end with a status of 0.
#include "check.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

static vke_device *device;
static vke_tensor *result;

// Stands for other libraries' cleaning up, during which a driver's thread would run into what is
// gone.
static void linger(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
}

static void release(void)
{
    vke_tensor_release(result);
    vke_device_release(device);
}

// The compilers may be gone by now, but what has run before still runs.
static void use_late(void)
{
    vke_device *other = NULL;
    CHECK(value_of(result) == 3);
    MUST(vke_einsum_into("->; a * a - 1", 1, &result, result));
    CHECK(value_of(result) == 8);
    REFUSED(vke_einsum_into("->; -a", 1, &result, result), "exiting");
    REFUSED(vke_device_open(NULL, &other), "exiting");
    release();
}

static void use_early(void)
{
    MUST(vke_einsum_into("->; -a", 1, &result, result));
    CHECK(value_of(result) == -3);
    release();
}

static atomic_int formulas_run;

static void *keep_compiling(void *nothing)
{
    char spec[1024] = "->; a";
    for (size_t length = strlen(spec); length + 3 < sizeof spec; length += 2) {
        memcpy(spec + length, "-a", 3);
        vke_status status = vke_einsum_into(spec, 1, &result, result);
        if (status != VKE_OK) {
            REFUSED(status, "exiting");
            break;
        }
        MUST(vke_device_wait(device));
        formulas_run++;
    }
    return nothing;
}

static void *exit_meanwhile(void *nothing)
{
    while (formulas_run < 2)
        sched_yield();
    exit(EXIT_SUCCESS);
    return nothing;
}

static void exit_at_once(void *context, vke_log_topic topic, const char *message)
{
    (void)context, (void)topic, (void)message;
    exit(EXIT_SUCCESS);
}

int main(int count, char **arguments)
{
    CHECK(count == 2);
    const char *name = arguments[1];
    CHECK(atexit(linger) == 0);
    if (strcmp(name, "handler_before_opening") == 0)
        CHECK(atexit(use_late) == 0);
    MUST(vke_device_open(NULL, &device));
    if (strcmp(name, "handler_after_opening") == 0)
        CHECK(atexit(release) == 0);
    queue_work(device, &result);
    if (strcmp(name, "handler_last") == 0)
        CHECK(atexit(use_early) == 0);

    if (strcmp(name, "other_threads") == 0) {
        pthread_t compiling, exiting;
        CHECK(pthread_create(&compiling, NULL, keep_compiling, NULL) == 0);
        CHECK(pthread_create(&exiting, NULL, exit_meanwhile, NULL) == 0);
        pthread_join(exiting, NULL);
        return EXIT_FAILURE;
    }
    if (strcmp(name, "callback") == 0) {
        MUST(vke_device_set_log(device, VKE_LOG_PLANS, exit_at_once, NULL));
        MUST(vke_einsum_into("->; -a", 1, &result, result));
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
