#include "commands/resident.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define HASH_NONFATAL_OOM 1
#include <uthash.h>

struct resident {
    uint64_t number;
    vke_tensor *tensor;
    UT_hash_handle hh;
};

// Also held while Nushell is told of the first value or the last, so that it hears them in order.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct resident *residents;
static struct ticket last_ticket;

// Differs from that of every earlier process.
static uint64_t process_mark(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return ((uint64_t)now.tv_sec << 30 | (uint64_t)now.tv_nsec) ^ (uint64_t)getpid() << 40;
}

static bool enter(struct resident *resident, struct ticket *ticket)
{
    pthread_mutex_lock(&lock);
    if (last_ticket.number == 0)
        last_ticket.process = process_mark();
    resident->number = ++last_ticket.number;
    *ticket = last_ticket;
    HASH_ADD(hh, residents, number, sizeof resident->number, resident);
    bool is_entered = resident->hh.tbl != NULL;
    if (is_entered && HASH_COUNT(residents) == 1)
        connection_keep_alive(true);
    pthread_mutex_unlock(&lock);
    return is_entered;
}

static void release(struct resident *resident)
{
    if (resident)
        vke_tensor_release(resident->tensor);
    free(resident);
}

bool give_matrix(struct call *call, vke_tensor *tensor, struct value *value)
{
    struct ticket *ticket = NULL;
    TRY(CALL_NEW(call, ticket, 1));
    struct resident *resident = calloc(1, sizeof *resident);
    if (resident)
        resident->tensor = vke_tensor_retain(tensor);
    if (!resident || !enter(resident, ticket)) {
        release(resident);
        return refuse_memory(call);
    }
    *value = (struct value){VALUE_CUSTOM, .ticket = ticket};
    return true;
}

bool give_made(struct call *call, vke_status status, vke_tensor **tensor, struct value *value)
{
    return keep(call, status, tensor) && give_matrix(call, *tensor, value);
}

// With the lock held.
static struct resident *look_up(const struct value *value)
{
    struct resident *resident = NULL;
    if (value->kind == VALUE_CUSTOM && value->ticket->process == last_ticket.process)
        HASH_FIND(hh, residents, &value->ticket->number, sizeof resident->number, resident);
    return resident;
}

bool find_matrix(struct call *call, const struct value *value, vke_tensor **tensor)
{
    pthread_mutex_lock(&lock);
    struct resident *resident = look_up(value);
    *tensor = resident ? vke_tensor_retain(resident->tensor) : NULL;
    pthread_mutex_unlock(&lock);
    if (*tensor)
        return keep(call, VKE_OK, tensor);
    return refuse(call, value->span, "Stale matrix",
                  "this matrix was made before the plugin was stopped, and its memory is gone") ||
           advise(call, "make it again; `vulkan matrix to-npy` keeps a matrix across restarts");
}

void drop_matrix(const struct value *value)
{
    pthread_mutex_lock(&lock);
    struct resident *resident = look_up(value);
    if (resident) {
        HASH_DEL(residents, resident);
        if (!residents)
            connection_keep_alive(false);
    }
    pthread_mutex_unlock(&lock);
    release(resident);
}

void resident_release_all(void)
{
    struct resident *resident = residents;
    HASH_CLEAR(hh, residents);
    for (struct resident *next = NULL; resident; resident = next) {
        next = resident->hh.next;
        release(resident);
    }
}
