// What the files of the runtime share. No other folder includes this.
#pragma once

#include "runtime/adoption.h"
#include "runtime/cache.h"
#include "runtime/hazards.h"
#include "runtime/log.h"
#include "runtime/numbers.h"
#include "runtime/queue.h"

#include <string.h>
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
    bool is_borrowed; // then it is one buffer, and never joins the pool
    bool is_callers;  // even its VkBuffer is borrowed
    struct on_release on_release;
};

// A range of a slab, in use or free. Each batch has a serial number, counted from 1.
struct buffer {
    struct device *device;
    struct slab *slab;
    int64_t offset, bytes;
    uint64_t last_use; // the serial of the last batch that touches this memory
    bool is_free;
    struct buffer *before, *after; // neighbours in the slab
    struct buffer *prev, *next;    // in one of the device's lists; named as utlist requires
};

struct pipeline {
    struct shared shared;
    struct device *device;
    VkPipeline handle;
    bool reads_texels;
};

// Where a dispatch's time is added. Zeroed if it is not timed.
struct timing {
    double *total;
    const void *thread; // stands for the thread that asked
};

// Commands are kept in this form until they are submitted, so that a failure to encode or submit
// them loses nothing and can be tried again.
struct command {
    bool needs_barrier;
    struct pipeline *pipeline; // null for a copy
    struct timing timing;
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
    VkQueryPool timestamps; // made when first needed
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
    struct adoption adoption; // zeroed unless the Vulkan device is the caller's
    struct candidate physical;
    VkDevice handle;
    VkQueue queue;
    VkSemaphore timeline; // reaches a batch's serial when that batch is done
    VkDescriptorSetLayout parameter_layout, texel_layout;
    VkPipelineLayout pipeline_layout;
    struct cache pipelines;
    struct log log;
    bool imports_host_memory;
    uint64_t timestamp_mask; // of the bits that count
    double timestamp_period; // nanoseconds
    atomic_bool is_lost;

    pthread_mutex_t lock; // guards all below
    struct buffer *free_ranges;
    struct buffer *to_give_back;          // borrowed buffers that only queued work still uses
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

static inline vke_status zero_if_failed(vke_status status, void *made, size_t bytes)
{
    if (status != VKE_OK)
        memset(made, 0, bytes);
    return status;
}
// The same for a function whose last argument, `made`, receives a handle. Vulkan leaves that
// undefined on failure; here it is then null, and so safe to destroy.
#define VULKAN_MAKE(device, made, function, ...)                                                   \
    zero_if_failed(vulkan_status(device, function(__VA_ARGS__, made), #function), made,            \
                   sizeof(__typeof__(*(made))))

// instance.c
vke_status instance_create(const struct device_options *options, struct instance *instance);
void instance_destroy(struct instance *instance);
vke_status instance_select(const struct instance *instance, const char *selector,
                           struct candidate *selected);

// probe.c: fills in all but the selector. Returns what the device lacks, or null if it is usable.
const char *probe_device(VkPhysicalDevice handle, struct candidate *candidate);
uint32_t dtypes_of(const struct capabilities *capabilities);
// Zeroed for a family that does not exist.
VkQueueFamilyProperties probe_queue_family(VkPhysicalDevice handle, uint32_t family);

// adoption.c: as probe_device(), narrowed to what the caller's device was created with.
vke_status adoption_probe(const struct adoption *adoption, const VkDeviceCreateInfo *created,
                          struct candidate *candidate);

// allocation.c
vke_status allocation_create(struct device *device, enum memory_use use, int64_t bytes,
                             struct allocation *allocation);
vke_status allocation_import(struct device *device, const void *address, int64_t bytes,
                             struct allocation *allocation);
void allocation_destroy(struct device *device, struct allocation *allocation);

// memory.c
vke_status memory_check_size(const struct device *device, int64_t bytes);
// Lets shaders reach a slab's allocation: finds its address and makes its texel view.
vke_status slab_connect(struct device *device, struct slab *slab);
void slab_destroy(struct device *device, struct slab *slab);

// borrowed.c: a buffer that spans a copy of `slab`, whose allocation it takes over on success.
vke_status borrowed_create(struct device *device, struct slab slab, struct buffer **buffer);

// timing.c
void timing_probe(struct device *device);
// Says how the calling thread's next dispatch is timed, and readies the batch for it.
vke_status timing_prepare(struct device *device, struct batch *batch, struct timing *timing);
void timing_encode(const struct batch *batch, int command, bool is_end);
// Adds the times of a batch that is done to their totals.
vke_status timing_collect(struct device *device, struct batch *batch);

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

// borrowed.c: destroys the buffers of `to_give_back` that the device is done with.
void borrowed_give_back(struct device *device);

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
