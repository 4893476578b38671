// What the files of the runtime share. No other folder includes this.
#pragma once

#include "runtime/cache.h"
#include "runtime/hazards.h"
#include "runtime/numbers.h"
#include "runtime/queue.h"

#include <vulkan/vulkan.h>

enum {
    BATCH_MAX_COMMANDS = 256,
    BATCH_PARAMETER_BYTES = 256 * 1024,
    BATCH_STAGING_BYTES = 4 * 1024 * 1024,
    QUEUE_BATCHES = 8,
};

enum memory_use { MEMORY_TENSORS, MEMORY_PARAMETERS, MEMORY_STAGING };

// One allocation from the driver, with a buffer that spans it.
struct allocation {
    VkDeviceMemory memory;
    VkBuffer handle;
    unsigned char *mapped; // null where the host cannot, or should not, touch it
};

struct slab {
    struct allocation allocation;
    VkBufferView texels;
    VkDeviceAddress address;
    int64_t bytes;
};

// A range of a slab, in use or free. Each batch has a serial number, counted from 1.
struct buffer {
    struct device *device;
    struct slab *slab;
    int64_t offset, bytes;
    uint64_t last_use; // the serial of the last batch that touches this memory
    bool is_free;
    struct buffer *before, *after; // neighbours in the slab
    struct buffer *prev, *next;    // in the device's list of free ranges; named as utlist requires
};

struct pipeline {
    struct shared shared;
    struct device *device;
    VkPipeline handle;
    bool reads_texels;
};

// Commands are kept in this form until they are submitted, so that a failure to encode or submit
// them loses nothing and can be tried again.
struct command {
    bool needs_barrier;
    struct pipeline *pipeline; // null for a copy
    union {
        struct {
            uint32_t parameter_offset, first_workgroup, workgroups;
            VkBufferView texels[DISPATCH_MAX_BINDINGS];
        } dispatch;
        struct {
            VkBuffer source, target;
            VkBufferCopy region;
        } copy;
    };
};

struct batch {
    VkCommandPool command_pool;
    VkCommandBuffer command_buffer;
    VkDescriptorPool parameter_pool, texel_pool;
    VkDescriptorSet parameter_set;
    struct allocation parameters, staging;
    int64_t parameter_bytes, staging_bytes; // in use
    double cost;
    int command_count;
    struct command commands[BATCH_MAX_COMMANDS];
};

struct instance {
    VkInstance handle;
    VkDebugUtilsMessengerEXT messenger;
};

// A physical device that meets our baseline.
struct candidate {
    VkPhysicalDevice handle;
    uint32_t queue_family;
    vke_device_info info;
    struct capabilities capabilities;
    VkPhysicalDeviceMemoryProperties memory;
    int64_t parameter_alignment;
};

struct device {
    struct device_options options;
    struct instance instance;
    struct candidate physical;
    VkDevice handle;
    VkQueue queue;
    VkSemaphore timeline; // reaches a batch's serial when that batch is done
    VkDescriptorSetLayout parameter_layout, texel_layout;
    VkPipelineLayout pipeline_layout;
    struct cache pipelines;
    atomic_bool is_lost;

    pthread_mutex_t lock; // guards all below
    struct buffer *free_ranges;
    struct batch *batches[QUEUE_BATCHES]; // a ring, indexed by serial
    uint64_t submitted, completed;        // serials; batch `submitted + 1` is being filled
    struct hazards hazards;
    vke_device_statistics statistics;
};

// result.c: sets the message for a failed call. `device` may be null.
vke_status vulkan_failure(struct device *device, VkResult result, const char *function);
static inline vke_status vulkan_status(struct device *device, VkResult result, const char *function)
{
    return result >= VK_SUCCESS ? VKE_OK : vulkan_failure(device, result, function);
}
// Calls a Vulkan function and yields a status.
#define VULKAN(device, function, ...) vulkan_status(device, function(__VA_ARGS__), #function)

// instance.c
vke_status instance_create(const struct device_options *options, struct instance *instance);
void instance_destroy(struct instance *instance);
vke_status instance_select(const struct instance *instance, const char *selector,
                           struct candidate *selected);

// probe.c: fills in all but the selector. Returns what the device lacks, or null if it is usable.
const char *probe_device(VkPhysicalDevice handle, struct candidate *candidate);
uint32_t dtypes_of(const struct capabilities *capabilities);

// allocation.c
vke_status allocation_create(struct device *device, enum memory_use use, int64_t bytes,
                             struct allocation *allocation);
void allocation_destroy(struct device *device, struct allocation *allocation);

// batch.c
vke_status batch_create(struct device *device, struct batch **created);
void batch_destroy(struct device *device, struct batch *batch);
void batch_empty(struct batch *batch);
vke_status batch_encode(struct device *device, struct batch *batch);

// The rest are called with the device's lock held.

// memory.c: returns unused slabs to the driver until at most `kept_bytes` of them remain.
// Slabs that queued work still uses are left alone.
void memory_shrink_pool(struct device *device, int64_t kept_bytes);
// The same, down to the size at which the pool is normally kept.
void memory_bound_pool(struct device *device);

// queue.c: the batch being filled, with room for one command of this cost and staging size.
vke_status queue_open_batch(struct device *device, double cost, int64_t staging_bytes,
                            struct batch **batch);
// Adds a command that touches `bindings` to the batch that queue_open_batch() returned.
struct command *queue_add_command(struct device *device, const struct binding *bindings, int count);
// Submits if need be, and waits until the batch with this serial is done.
vke_status queue_wait_for(struct device *device, uint64_t serial);
// The same, but other threads may take the lock while it waits.
vke_status queue_yield_until(struct device *device, uint64_t serial);
// Learns which batches are done, without waiting.
vke_status queue_poll(struct device *device);
