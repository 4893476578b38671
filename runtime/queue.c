// The ring of batches: filling, submitting and waiting.
#include "runtime/vulkan_state.h"

#include <math.h>
#include <string.h>

enum {
    // The host runs at most this many full submits ahead, so that cancelling takes effect soon.
    SUBMITS_AHEAD = 3,
    // A batch that holds this share of a full submit starts at once instead of waiting for more.
    EAGER_SHARE = 100,
};

static struct batch **slot_of(struct device *device, uint64_t serial)
{
    return &device->batches[serial % QUEUE_BATCHES];
}

// The batch being filled, or null if nothing is waiting to be submitted.
static struct batch *filling(struct device *device)
{
    struct batch *batch = *slot_of(device, device->submitted + 1);
    bool slot_is_free = device->submitted - device->completed < QUEUE_BATCHES;
    return batch && slot_is_free && batch->command_count > 0 ? batch : NULL;
}

static vke_status check_not_lost(const struct device *device)
{
    if (device->is_lost)
        return fail(VKE_ERROR_DEVICE,
                    "the device was lost, and its tensors with it: open it again");
    return VKE_OK;
}

// Either point may be zeroed.
static vke_status submit_between(struct device *device, struct batch *batch,
                                 struct timeline_point after, struct timeline_point then)
{
    TRY(batch_encode(device, batch));
    const uint64_t serial = device->submitted + 1, signal_values[] = {serial, then.value};
    const VkSemaphore signalled[] = {device->timeline, then.semaphore};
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
                         .pCommandBuffers = &batch->command_buffer,
                         .signalSemaphoreCount = signal_count,
                         .pSignalSemaphores = signalled};
    const struct adopted_queue *shared = &device->adoption.queue;
    if (shared->lock)
        shared->lock(shared->context);
    vke_status status = VULKAN(device, vkQueueSubmit, device->queue, 1, &info, VK_NULL_HANDLE);
    if (shared->unlock)
        shared->unlock(shared->context);
    TRY(status);
    device->submitted = serial;
    device->hazards.count = 0; // every batch starts with a barrier
    device->statistics.submits++;
    return VKE_OK;
}

static vke_status submit(struct device *device)
{
    const struct timeline_point none = {0};
    struct batch *batch = filling(device);
    return batch ? submit_between(device, batch, none, none) : VKE_OK;
}

static vke_status retire(struct device *device, uint64_t serial)
{
    for (; device->completed < serial; device->completed++) {
        struct batch *batch = *slot_of(device, device->completed + 1);
        TRY(timing_collect(device, batch));
        batch_empty(batch);
    }
    borrowed_give_back(device);
    memory_bound_pool(device);
    return VKE_OK;
}

vke_status queue_poll(struct device *device)
{
    TRY(check_not_lost(device));
    if (device->completed == device->submitted)
        return VKE_OK;
    uint64_t serial = 0;
    TRY(VULKAN(device, vkGetSemaphoreCounterValue, device->handle, device->timeline, &serial));
    return retire(device, serial < device->submitted ? serial : device->submitted);
}

static vke_status wait_for(struct device *device, uint64_t serial, bool yields_lock)
{
    TRY(check_not_lost(device));
    if (serial > device->submitted)
        TRY(submit(device));
    if (serial > device->submitted)
        serial = device->submitted;
    if (serial <= device->completed)
        return VKE_OK;

    VkSemaphoreWaitInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                .semaphoreCount = 1,
                                .pSemaphores = &device->timeline,
                                .pValues = &serial};
    device->statistics.waits++;
    if (yields_lock)
        pthread_mutex_unlock(&device->lock);
    vke_status status = VULKAN(device, vkWaitSemaphores, device->handle, &info, UINT64_MAX);
    if (yields_lock)
        pthread_mutex_lock(&device->lock);
    TRY(status);
    return retire(device, serial);
}

vke_status queue_wait_for(struct device *device, uint64_t serial)
{
    return wait_for(device, serial, false);
}

vke_status queue_yield_until(struct device *device, uint64_t serial)
{
    return wait_for(device, serial, true);
}

static bool is_too_far_ahead(struct device *device)
{
    double cost = 0;
    for (uint64_t serial = device->completed + 1; serial <= device->submitted; serial++)
        cost += (*slot_of(device, serial))->cost;
    return device->submitted - device->completed >= QUEUE_BATCHES ||
           cost > SUBMITS_AHEAD * device->physical.capabilities.max_submit_cost;
}

static bool has_room(const struct device *device, const struct batch *batch, double cost,
                     int64_t staging_bytes)
{
    return batch->command_count < BATCH_MAX_COMMANDS &&
           batch->parameter_bytes + DISPATCH_MAX_PARAMETER_BYTES <= BATCH_PARAMETER_BYTES &&
           batch->staging_bytes + staging_bytes <= BATCH_STAGING_BYTES &&
           batch->cost + cost <= device->physical.capabilities.max_submit_cost;
}

vke_status queue_open_batch(struct device *device, double cost, int64_t staging_bytes,
                            struct batch **batch)
{
    TRY(check_not_lost(device));
    for (;;) {
        *batch = filling(device);
        if (*batch && has_room(device, *batch, cost, staging_bytes))
            return VKE_OK;
        TRY(submit(device));
        TRY(queue_poll(device));
        if (!is_too_far_ahead(device))
            break;
        TRY(queue_yield_until(device, device->completed + 1));
    }
    struct batch **slot = slot_of(device, device->submitted + 1);
    if (!*slot)
        TRY(batch_create(device, slot));
    *batch = *slot;
    return VKE_OK;
}

struct command *queue_add_command(struct device *device, const struct binding *bindings, int count)
{
    struct access accesses[DISPATCH_MAX_BINDINGS];
    int access_count = 0;
    for (int index = 0; index < count; index++) {
        struct buffer *buffer = bindings[index].buffer;
        if (!buffer)
            continue;
        uint64_t start = buffer_address(buffer) + (uint64_t)bindings[index].offset;
        accesses[access_count++] = (struct access){start, start + (uint64_t)bindings[index].bytes,
                                                   bindings[index].is_written};
        buffer->last_use = device->submitted + 1;
    }
    struct batch *batch = *slot_of(device, device->submitted + 1);
    struct command *command = &batch->commands[batch->command_count++];
    *command =
        (struct command){.needs_barrier = hazards_add(&device->hazards, accesses, access_count)};
    return command;
}

static void add_dispatch(struct device *device, struct batch *batch,
                         const struct dispatch *dispatch, struct timing timing)
{
    struct command *command =
        queue_add_command(device, dispatch->bindings, dispatch->binding_count);
    command->pipeline = dispatch->pipeline;
    command->timing = timing;
    shared_retain(&dispatch->pipeline->shared);
    command->dispatch.parameter_offset = (uint32_t)batch->parameter_bytes;
    command->dispatch.first_workgroup = dispatch->first_workgroup;
    command->dispatch.workgroups = dispatch->workgroups;

    unsigned char *parameters = batch->parameters.mapped + batch->parameter_bytes;
    memcpy(parameters, dispatch->parameters, dispatch->parameter_bytes);
    for (int index = 0; index < dispatch->binding_count; index++) {
        const struct buffer *buffer = dispatch->bindings[index].buffer;
        if (!buffer)
            continue;
        uint64_t offset = (uint64_t)(buffer->offset + dispatch->bindings[index].offset);
        struct binding_address address = {.address = buffer->slab->address + offset,
                                          .texel = (uint32_t)(offset / BINDING_ALIGNMENT)};
        memcpy(parameters + (size_t)index * sizeof address, &address, sizeof address);
        command->dispatch.texels[index] = buffer->slab->texels;
    }
    batch->parameter_bytes +=
        round_up((int64_t)dispatch->parameter_bytes, device->physical.parameter_alignment);
    batch->cost += dispatch->cost;
    device->statistics.dispatches++;
}

vke_status queue_dispatch(struct device *device, const struct dispatch *dispatch)
{
    pthread_mutex_lock(&device->lock);
    struct batch *batch = NULL;
    vke_status status = queue_open_batch(device, dispatch->cost, 0, &batch);
    struct timing timing;
    if (status == VKE_OK)
        status = timing_prepare(device, batch, &timing);
    if (status == VKE_OK) {
        add_dispatch(device, batch, dispatch, timing);
        // If this fails the work stays queued, and whoever next needs it submitted hears why.
        if (batch->cost * EAGER_SHARE >= device->physical.capabilities.max_submit_cost)
            (void)submit(device);
    }
    pthread_mutex_unlock(&device->lock);
    return status;
}

// A wait holds back all that follows it on the queue, so it goes with an empty batch.
static vke_status meet(struct device *device, struct timeline_point point, bool is_wait)
{
    const struct timeline_point none = {0};
    struct batch *batch = NULL;
    TRY(queue_open_batch(device, is_wait ? INFINITY : 0, 0, &batch));
    return submit_between(device, batch, is_wait ? point : none, is_wait ? none : point);
}

vke_status queue_meet(struct device *device, struct timeline_point point, bool is_wait)
{
    pthread_mutex_lock(&device->lock);
    vke_status status = meet(device, point, is_wait);
    pthread_mutex_unlock(&device->lock);
    return status;
}

vke_status queue_wait(struct device *device)
{
    pthread_mutex_lock(&device->lock);
    vke_status status = queue_yield_until(device, device->submitted + 1);
    pthread_mutex_unlock(&device->lock);
    return status;
}
