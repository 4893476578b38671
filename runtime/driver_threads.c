#include "runtime/driver_threads.h"

#include "runtime/large_stack.h"

#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    NAME_BYTES = 16,
    MAX_THREADS = 256,
    QUEUE_THREADS = 1, // which lavapipe starts before its workers
    MAX_PAUSES = 200,
    PAUSE_MICROSECONDS = 100,
};

struct creation {
    vke_status (*function)(void *context);
    void *context;
    pid_t caller;
};

struct threads {
    pid_t identifiers[MAX_THREADS]; // in the order in which they were started
    int count;
    bool are_asleep;
};

static void add_if_named(struct threads *threads, pid_t thread, const char *wanted)
{
    char path[64], name[NAME_BYTES], state = 0;
    (void)snprintf(path, sizeof path, "/proc/self/task/%d/stat", thread);
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    if (fscanf(file, "%*s (%15[^)]) %c", name, &state) == 2 && strcmp(name, wanted) == 0) {
        threads->identifiers[threads->count++] = thread;
        threads->are_asleep &= state == 'S';
    }
    (void)fclose(file);
}

static struct threads other_threads_named(const char *name)
{
    struct threads threads = {.are_asleep = true};
    DIR *folder = opendir("/proc/self/task");
    if (!folder)
        return threads;
    for (const struct dirent *entry; threads.count < MAX_THREADS && (entry = readdir(folder));) {
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread > 0 && thread != gettid())
            add_if_named(&threads, thread, name);
    }
    closedir(folder);
    return threads;
}

// The shares cover all cores, so that several processes with few workers each do not crowd
// together.
static void share_out_cores(const pid_t *workers, int count)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || count > CPU_COUNT(&allowed))
        return;
    for (int worker = 0; worker < count; worker++) {
        cpu_set_t share;
        CPU_ZERO(&share);
        for (int core = 0, place = 0; core < CPU_SETSIZE; core++)
            if (CPU_ISSET(core, &allowed) && place++ % count == worker)
                CPU_SET(core, &share);
        (void)sched_setaffinity(workers[worker], sizeof share, &share);
    }
}

// A thread inherits its creator's name, which tells the driver's from any that the program starts.
// Those with other jobs rename themselves before they first sleep.
static vke_status create_under_own_name(void *argument)
{
    const struct creation *creation = argument;
    char name[NAME_BYTES];
    (void)snprintf(name, sizeof name, "vke-%d", gettid());
    bool is_named = gettid() != creation->caller && pthread_setname_np(pthread_self(), name) == 0;
    TRY(creation->function(creation->context));
    for (int pauses = 0; is_named && pauses < MAX_PAUSES; pauses++) {
        struct threads threads = other_threads_named(name);
        if (threads.are_asleep) {
            share_out_cores(threads.identifiers + QUEUE_THREADS, threads.count - QUEUE_THREADS);
            break;
        }
        usleep(PAUSE_MICROSECONDS);
    }
    return VKE_OK;
}

vke_status create_and_spread_workers(vke_status (*create_device)(void *context), void *context)
{
    const char *choice = getenv("VKE_SPREAD_THREADS");
    if (choice && strcmp(choice, "0") == 0)
        return create_device(context);
    return call_with_large_stack(create_under_own_name,
                                 &(struct creation){create_device, context, gettid()});
}
