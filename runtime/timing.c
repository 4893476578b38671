// Timing dispatches. Each is put between two timestamps of its own, so that neither the gaps
// between submits nor the work of other threads is counted.
#include "runtime/vulkan_state.h"

enum { QUERIES_PER_COMMAND = 2 };

static _Thread_local struct {
    const struct device *device;
    double *total;
} running;

void timing_probe(struct device *device)
{
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(device->physical.handle, &properties);
    uint32_t bits = probe_queue_family(device->physical.handle, device->physical.queue_family)
                        .timestampValidBits;
    device->timestamp_mask = bits >= 64 ? UINT64_MAX : ((uint64_t)1 << bits) - 1;
    device->timestamp_period = properties.limits.timestampPeriod;
}

vke_status queue_start_timing(struct device *device, double *nanoseconds)
{
    if (device->timestamp_mask == 0)
        return fail(VKE_ERROR_UNSUPPORTED, "device %s (%s) has no timestamps to time work with",
                    device->physical.info.selector, device->physical.info.name);
    running.device = device;
    running.total = nanoseconds;
    return VKE_OK;
}

static void forget_own_timings(struct batch *batch)
{
    for (int index = 0; batch && index < batch->command_count; index++)
        if (batch->commands[index].timing.thread == &running)
            batch->commands[index].timing = (struct timing){0};
}

vke_status queue_stop_timing(struct device *device)
{
    running.device = NULL;
    vke_status status = queue_wait(device);
    pthread_mutex_lock(&device->lock);
    for (int index = 0; index < QUEUE_BATCHES; index++)
        forget_own_timings(device->batches[index]);
    pthread_mutex_unlock(&device->lock);
    return status;
}

vke_status timing_prepare(struct device *device, struct batch *batch, struct timing *timing)
{
    *timing = (struct timing){0};
    if (running.device != device)
        return VKE_OK;
    VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                  .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                  .queryCount = QUERIES_PER_COMMAND * BATCH_MAX_COMMANDS};
    if (!batch->timestamps)
        TRY(VULKAN_MAKE(device, &batch->timestamps, vkCreateQueryPool, device->handle, &info,
                        NULL));
    *timing = (struct timing){running.total, &running};
    return VKE_OK;
}

void timing_encode(const struct batch *batch, int command, bool is_end)
{
    if (!batch->commands[command].timing.total)
        return;
    uint32_t first = QUERIES_PER_COMMAND * (uint32_t)command;
    if (!is_end)
        vkCmdResetQueryPool(batch->command_buffer, batch->timestamps, first, QUERIES_PER_COMMAND);
    vkCmdWriteTimestamp(batch->command_buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                        batch->timestamps, first + is_end);
}

vke_status timing_collect(struct device *device, struct batch *batch)
{
    for (int index = 0; index < batch->command_count; index++) {
        struct timing *timing = &batch->commands[index].timing;
        if (!timing->total)
            continue;
        uint64_t ticks[QUERIES_PER_COMMAND];
        TRY(VULKAN(device, vkGetQueryPoolResults, device->handle, batch->timestamps,
                   QUERIES_PER_COMMAND * (uint32_t)index, QUERIES_PER_COMMAND, sizeof ticks, ticks,
                   sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
        *timing->total +=
            (double)((ticks[1] - ticks[0]) & device->timestamp_mask) * device->timestamp_period;
        *timing = (struct timing){0};
    }
    return VKE_OK;
}
