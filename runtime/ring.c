#include "runtime/ring.h"

#include "runtime/clock.h"
#include "runtime/process.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

// The host runs at most this many full submits ahead, so that cancelling takes effect soon.
enum { SUBMITS_AHEAD = 3 };
enum { CLOSING_ATTEMPTS = 100, CLOSING_PAUSE_NANOSECONDS = 10000000 };

#define POLLING_SECONDS 2e-3 // before a wait for a GPU sleeps

struct ring {
    struct device *device;
    VkSemaphore timeline;                // reaches a batch's serial when that batch is done
    struct batch *batches[RING_BATCHES]; // indexed by serial
    uint64_t submitted, completed;       // serials
    struct batch *filling; // batch `submitted + 1`, or null if nothing waits to be submitted
};

vke_status ring_create(struct device *device, struct ring **ring)
{
    if (!(*ring = calloc(1, sizeof **ring)))
        return fail_host_memory();
    (*ring)->device = device;
    VkSemaphoreTypeCreateInfo timeline = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                          .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline};
    return VULKAN_MAKE(device, &(*ring)->timeline, vkCreateSemaphore, device_handle(device), &info,
                       NULL);
}

// Whether the batch ended within the time for which asking is better than sleeping. A thread that
// sleeps on a GPU wakes a tenth of a millisecond late or more, which is longer than most calls
// take. A CPU's driver needs the core.
static bool ends_soon(const struct ring *ring, uint64_t serial)
{
    const struct capabilities *capabilities = device_capabilities(ring->device);
    if (capabilities->kind == VKE_DEVICE_CPU || capabilities->has_workers)
        return false;
    uint64_t reached = 0;
    for (double start = seconds_now(); seconds_now() - start < POLLING_SECONDS;)
        if (vkGetSemaphoreCounterValue(device_handle(ring->device), ring->timeline, &reached) !=
                VK_SUCCESS ||
            reached >= serial)
            break;
    return reached >= serial;
}

// Not vkQueueWaitIdle(), as the queue may be the caller's.
static VkResult await(const struct ring *ring, uint64_t serial)
{
    VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                .semaphoreCount = 1,
                                .pSemaphores = &ring->timeline,
                                .pValues = &serial};
    if (ends_soon(ring, serial))
        return VK_SUCCESS;
    return vkWaitSemaphores(device_handle(ring->device), &info, UINT64_MAX);
}

bool ring_destroy(struct ring *ring)
{
    // Even waiting can run out of memory.
    for (int attempt = 0; ring->completed < ring->submitted; attempt++) {
        VkResult result = await(ring, ring->submitted);
        if (result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST)
            break;
        if (attempt == CLOSING_ATTEMPTS)
            return false;
        nanosleep(&(struct timespec){.tv_nsec = CLOSING_PAUSE_NANOSECONDS}, NULL);
    }
    for (int index = 0; index < RING_BATCHES; index++)
        batch_destroy(ring->batches[index]);
    vkDestroySemaphore(device_handle(ring->device), ring->timeline, NULL);
    free(ring);
    return true;
}

static struct batch **slot_of(struct ring *ring, uint64_t serial)
{
    return &ring->batches[serial % RING_BATCHES];
}

// The driver's compiler makes globals as it goes, whose destructors exit() would run before our
// hook. So the compiling ends within the call, as it does on other drivers. After the hook, nothing
// else would wait for the batch.
static vke_status outlast_batch(struct ring *ring)
{
    VkResult result = await(ring, ring->submitted);
    process_renew_exit_hook();
    return vulkan_status(ring->device, result, "vkWaitSemaphores");
}

// Either point may be zeroed.
static vke_status submit_between(struct ring *ring, struct timeline_point after,
                                 struct timeline_point then)
{
    bool is_adopted = parts_of(ring->device)->is_adopted;
    bool compiles = device_capabilities(ring->device)->compiles_when_run &&
                    batch_has_new_pipelines(ring->filling);
    if (compiles && is_adopted)
        TRY(process_check_not_exiting());
    VkCommandBuffer commands = VK_NULL_HANDLE;
    TRY(batch_encode(ring->filling, &commands));
    const uint64_t serial = ring->submitted + 1, signal_values[] = {serial, then.value};
    const VkSemaphore signalled[] = {ring->timeline, then.semaphore};
    const VkPipelineStageFlags waiting = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    uint32_t wait_count = after.semaphore ? 1 : 0, signal_count = then.semaphore ? 2 : 1;
    VkTimelineSemaphoreSubmitInfo timeline = {
        .sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
        .waitSemaphoreValueCount = wait_count,
        .pWaitSemaphoreValues = &after.value,
        .signalSemaphoreValueCount = signal_count,
        .pSignalSemaphoreValues = signal_values,
    };
    VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                         .pNext = &timeline,
                         .waitSemaphoreCount = wait_count,
                         .pWaitSemaphores = &after.semaphore,
                         .pWaitDstStageMask = &waiting,
                         .commandBufferCount = 1,
                         .pCommandBuffers = &commands,
                         .signalSemaphoreCount = signal_count,
                         .pSignalSemaphores = signalled};
    const struct adopted_queue *shared = &parts_of(ring->device)->queue;
    if (shared->lock)
        shared->lock(shared->context);
    vke_status status =
        VULKAN(ring->device, vkQueueSubmit, shared->handle, 1, &info, VK_NULL_HANDLE);
    if (shared->unlock)
        shared->unlock(shared->context);
    TRY(status);
    ring->submitted = serial;
    ring->filling = NULL;
    device_counts(ring->device)->submits++;
    // On an adopted device the batch may be waiting for the caller.
    return (compiles || process_is_exiting()) && !is_adopted ? outlast_batch(ring) : VKE_OK;
}

vke_status ring_submit(struct ring *ring)
{
    const struct timeline_point none = {0};
    return ring->filling ? submit_between(ring, none, none) : VKE_OK;
}

static vke_status retire(struct ring *ring, uint64_t serial)
{
    for (; ring->completed < serial; ring->completed++)
        TRY(batch_retire(*slot_of(ring, ring->completed + 1)));
    pool_retire(ring->device, ring->completed);
    return VKE_OK;
}

vke_status ring_poll(struct ring *ring)
{
    TRY(device_check(ring->device));
    if (ring->completed == ring->submitted)
        return VKE_OK;
    uint64_t serial = 0;
    TRY(VULKAN(ring->device, vkGetSemaphoreCounterValue, device_handle(ring->device),
               ring->timeline, &serial));
    return retire(ring, serial < ring->submitted ? serial : ring->submitted);
}

vke_status ring_wait(struct ring *ring, uint64_t serial, bool yields_lock)
{
    TRY(device_check(ring->device));
    if (serial > ring->submitted)
        TRY(ring_submit(ring));
    if (serial > ring->submitted)
        serial = ring->submitted;
    if (serial <= ring->completed)
        return VKE_OK;

    device_counts(ring->device)->waits++;
    if (yields_lock)
        device_unlock(ring->device, VKE_OK);
    VkResult result = await(ring, serial);
    if (yields_lock)
        (void)device_lock(ring->device);
    TRY(vulkan_status(ring->device, result, "vkWaitSemaphores"));
    return retire(ring, serial);
}

static bool is_too_far_ahead(struct ring *ring)
{
    double cost = 0;
    for (uint64_t serial = ring->completed + 1; serial <= ring->submitted; serial++)
        cost += batch_cost(*slot_of(ring, serial));
    return ring->submitted - ring->completed >= RING_BATCHES ||
           cost > SUBMITS_AHEAD * device_capabilities(ring->device)->max_submit_cost;
}

vke_status ring_open_batch(struct ring *ring, double cost, int64_t staging_bytes, bool yields_lock,
                           struct batch **batch)
{
    TRY(device_check(ring->device));
    for (;;) {
        if ((*batch = ring->filling) && batch_has_room(*batch, cost, staging_bytes))
            return VKE_OK;
        TRY(ring_submit(ring));
        TRY(ring_poll(ring));
        if (!is_too_far_ahead(ring))
            break;
        TRY(ring_wait(ring, ring->completed + 1, yields_lock));
    }
    struct batch **slot = slot_of(ring, ring->submitted + 1);
    if (!*slot)
        TRY(batch_create(ring->device, slot));
    batch_begin(*batch = ring->filling = *slot, ring->submitted + 1);
    return VKE_OK;
}

// A wait holds back all that follows it on the queue, so it goes with an empty batch.
vke_status ring_meet(struct ring *ring, struct timeline_point point, bool is_wait)
{
    const struct timeline_point none = {0};
    struct batch *batch = NULL;
    TRY(ring_open_batch(ring, is_wait ? INFINITY : 0, 0, true, &batch));
    return submit_between(ring, is_wait ? point : none, is_wait ? none : point);
}

void ring_forget_timings(struct ring *ring, const void *thread)
{
    for (int index = 0; index < RING_BATCHES; index++)
        batch_forget_timings(ring->batches[index], thread);
}
