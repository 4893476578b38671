#include "runtime/process.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

// The wait for other threads is bounded, as a signal handler may exit while they need its locks.
enum { EXIT_PAUSES = 10000, EXIT_PAUSE_NANOSECONDS = 1000000 };

static unsigned forks;
static long dead_threads;
static _Thread_local long threads_at_fork;

static void (*finish_at_exit)(void);
static atomic_bool is_exiting, is_unloading;
static atomic_int driver_calls;
static _Thread_local int own_driver_calls;

static void count_threads(void)
{
    struct stat tasks;
    threads_at_fork = stat("/proc/self/task", &tasks) == 0 ? (long)tasks.st_nlink - 2 : 1;
}

static void enter_child(void)
{
    forks++;
    dead_threads += threads_at_fork - 1;
    driver_calls = own_driver_calls;
}

EARLY_CONSTRUCTOR static void watch_forks(void)
{
    (void)pthread_atfork(count_threads, NULL, enter_child);
}

unsigned process_forks(void)
{
    return forks;
}

static void *do_nothing(void *nothing)
{
    return nothing;
}

// At exit Mesa joins its threads, even in a child, where they are dead. That is harmless until
// glibc has given their stacks, which hold their descriptors, to new threads or back to the system:
// then it hangs or crashes. So those stacks go to threads that end at once and that nobody else
// joins.
void process_retire_dead_threads(void)
{
    pthread_t thread;
    for (; dead_threads > 0; dead_threads--)
        (void)pthread_create(&thread, NULL, do_nothing, NULL);
}

void process_on_exit(void (*finish)(void))
{
    finish_at_exit = finish;
}

// Unloading runs it too, as the C library must forget it.
static void exit_hook(void)
{
    if (is_unloading || atomic_exchange(&is_exiting, true))
        return;
    for (int pause = 0; pause < EXIT_PAUSES && driver_calls > own_driver_calls; pause++)
        nanosleep(&(struct timespec){.tv_nsec = EXIT_PAUSE_NANOSECONDS}, NULL);
    finish_at_exit();
}

void process_renew_exit_hook(void)
{
    if (!is_exiting && !is_unloading)
        (void)atexit(exit_hook);
}

bool process_is_exiting(void)
{
    return is_exiting;
}

vke_status process_check_not_exiting(void)
{
    if (is_exiting)
        return fail(
            VKE_ERROR_DEVICE,
            "the process is exiting, so it is too late to open a device or to compile a shader");
    return VKE_OK;
}

vke_status process_begin_driver_call(void)
{
    own_driver_calls++;
    driver_calls++;
    vke_status status = process_check_not_exiting();
    if (status != VKE_OK)
        process_end_driver_call();
    return status;
}

void process_end_driver_call(void)
{
    driver_calls--;
    own_driver_calls--;
}

// A destructor without a priority runs after the hook at exit, and before it at unloading.
__attribute__((destructor)) static void notice_unloading(void)
{
    is_unloading = !is_exiting;
}

bool process_is_unloading(void)
{
    return is_unloading;
}
