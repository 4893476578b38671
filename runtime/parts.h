// A device as the files of the runtime see it. Each calls only those listed below it:
//
//   ending.c                       sees to open devices at exit and at unloading
//   opening.c                      makes a device's parts, and destroys them
//   memory.c, transfer.c, queue.c  take the lock, and do what the engine asks
//   ring.c                         submits batches, and waits for them
//   batch.c                        keeps commands, and encodes them
//   pool.c, pipeline.c, log.c      buffers, pipelines and the log
//   allocation.c                   memory from the driver
//   device.c                       the lock, the statistics, and whether the device is lost
#pragma once

#include "runtime/adoption.h"
#include "runtime/cache.h"
#include "runtime/numbers.h"

#include <string.h>

// Never changes once the device is open.
struct parts {
    struct device_options options;
    struct candidate physical;
    VkDevice handle;
    struct adopted_queue queue;
    bool is_adopted;                 // the Vulkan device is the caller's
    VkBufferUsageFlags buffer_usage; // what the caller wants of our buffers
    VkDescriptorSetLayout parameter_layout, view_layout;
    VkPipelineLayout pipeline_layout;
    struct cache *pipelines;
    // Each is private to the file of its name.
    struct log *log;
    struct pool *pool;
    struct ring *ring;
};

// Null if memory has run out. Only the caller, who fills them in, may change the `parts`.
struct device *device_allocate(const struct parts *given, struct parts **parts);
void device_free(struct device *device);
const struct parts *parts_of(const struct device *device);
VkDevice device_handle(const struct device *device);

// The list of this process's own open devices.
void device_add_to_list(struct device *device);
void device_remove_from_list(struct device *device);
void device_for_each_listed(void (*function)(struct device *device));
// Whether its Vulkan objects must no longer be destroyed: they are a parent process's, or the
// driver may have been torn down by exit().
bool device_is_abandoned(const struct device *device);

// One lock guards the pool, the ring and the statistics. Fails if the process is a child of the
// device's, or if this thread has the lock already.
vke_status device_lock(struct device *device);
// Passes on `status`, that of what was done under the lock.
vke_status device_unlock(struct device *device, vke_status status);
vke_device_statistics *device_counts(struct device *device);

// Fails if the device was lost.
vke_status device_check(const struct device *device);
// For a failed call, sets the message and notes a loss. `device` may be null.
vke_status vulkan_status(struct device *device, VkResult result, const char *function);
// Calls a Vulkan function and yields a status.
#define VULKAN(device, function, ...) vulkan_status(device, function(__VA_ARGS__), #function)

// The same for a function whose last argument, `made`, receives a handle. Vulkan leaves that
// undefined on failure; here it is then null, and so safe to destroy.
#define VULKAN_MAKE(device, made, function, ...)                                                   \
    zero_if_failed(vulkan_status(device, function(__VA_ARGS__, made), #function), made,            \
                   sizeof(__typeof__(*(made))))
static inline vke_status zero_if_failed(vke_status status, void *made, size_t bytes)
{
    if (status != VKE_OK)
        memset(made, 0, bytes);
    return status;
}
