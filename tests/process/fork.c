// What the child of a fork can do, and that its parent goes on unharmed.
#include "check.h"

#include <gnu/libc-version.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HANG_SECONDS = 60 };

static vke_device *device;
static vke_tensor *result;
static vke_plan *plan;

static void release_all(void)
{
    vke_plan_release(plan);
    vke_tensor_release(result);
    vke_device_release(device);
}

static void use_parents_device(void)
{
    vke_tensor *made = NULL;
    vke_plan *other = NULL;
    float value = 0;
    vke_device_statistics statistics = {.struct_size = sizeof statistics};
    vke_plan_params params = {sizeof params, "->", .operand_count = 1, .operands = &result};
    REFUSED(vke_tensor_to_host(result, &value, sizeof value), "fork");
    REFUSED(vke_tensor_from_host(device, VKE_F32, 0, NULL, &value, &made), "fork");
    REFUSED(vke_einsum_into("->; a * a - 1", 1, &result, result), "fork");
    REFUSED(vke_einsum("->; -a", 1, &result, &made), "fork");
    REFUSED(vke_plan_create(device, &params, &other), "fork");
    REFUSED(vke_plan_run(plan, 1, &result, NULL, &made), "fork");
    REFUSED(vke_tune(device, NULL), "fork");
    REFUSED(vke_device_wait(device), "fork");
    REFUSED(vke_device_trim(device), "fork");
    REFUSED(vke_device_get_statistics(device, &statistics), "fork");
    REFUSED(vke_device_set_progress(device, NULL, NULL), "fork");
    REFUSED(vke_device_set_log(device, 0, NULL, NULL), "fork");
    release_all();
}

static void use_own_device(void)
{
    vke_device *own = NULL;
    vke_tensor *first = NULL;
    MUST(vke_device_open(NULL, &own));
    queue_work(own, &first);
    CHECK(value_of(first) == 3);
    vke_tensor_release(first);
    vke_device_release(own);
}

// A thread that stays takes the place of one of the parent's, which a driver may then wait for.
static void *stay(void *nothing)
{
    pause();
    return nothing;
}

static void start_threads(void)
{
    pthread_t thread;
    for (int index = 0; index < 64; index++)
        CHECK(pthread_create(&thread, NULL, stay, NULL) == 0);
}

static void in_child(void (*work)(void), void (*end)(int status))
{
    pid_t child = fork();
    if (child == 0) {
        alarm(HANG_SECONDS);
        work();
        end(EXIT_SUCCESS);
    }
    int status = -1;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static atomic_bool is_done;

// Is nearly always inside the library, with one of its locks or another.
static void *keep_busy(void *nothing)
{
    while (!is_done) {
        vke_tensor *made = NULL;
        MUST(vke_einsum("->; a * a - 1", 1, &result, &made));
        vke_tensor_release(made);
    }
    return nothing;
}

int main(int count, char **arguments)
{
    CHECK(count == 2);
    const char *name = arguments[1];
    MUST(vke_device_open(NULL, &device));
    queue_work(device, &result);
    vke_plan_params params = {sizeof params, "->", .operand_count = 1, .operands = &result};
    MUST(vke_plan_create(device, &params, &plan));

    if (strcmp(name, "parents_device") == 0)
        in_child(use_parents_device, exit);
    if (strcmp(name, "own_device") == 0)
        in_child(use_own_device, exit);
    if (strcmp(name, "busy_parent") == 0) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, keep_busy, NULL) == 0);
        for (int round = 0; round < 20; round++)
            in_child(use_parents_device, _exit);
        is_done = true;
        CHECK(pthread_join(thread, NULL) == 0);
    }
    CHECK(value_of(result) == 3);
    release_all();
    if (strcmp(name, "closed_parent") == 0) {
        if (strverscmp(gnu_get_libc_version(), "2.36") >= 0)
            in_child(start_threads, exit);
        in_child(use_own_device, exit);
        use_own_device();
    }
    return EXIT_SUCCESS;
}
