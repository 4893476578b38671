// Working on a Vulkan device, and in buffers, that belong to the caller. Unlike the runtime's other
// public headers, this one speaks Vulkan.
#pragma once

#include "runtime/memory.h"
#include "runtime/probe.h"

// The caller's queue, and how to have it to ourselves.
struct adopted_queue {
    VkQueue handle;
    uint32_t family;
    void (*lock)(void *context), (*unlock)(void *context); // may be null
    void *context;
};

struct adoption {
    VkPhysicalDevice physical;
    VkDevice handle;
    struct adopted_queue queue;
    VkBufferUsageFlags buffer_usage;
};

vke_status adoption_request_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures *core,
                                     VkPhysicalDeviceVulkan11Features *version11,
                                     VkPhysicalDeviceVulkan12Features *version12);
// As probe_device(), narrowed to what the caller's device was created with.
vke_status adoption_probe(const struct adoption *adoption, const VkDeviceCreateInfo *created,
                          struct candidate *candidate);
// As device_open(). `created` says which features are on.
vke_status device_adopt(const struct adoption *adoption, const VkDeviceCreateInfo *created,
                        struct device **adopted);
// Refuses a device that we opened ourselves, as the caller has no handle to go with its objects.
vke_status device_check_adopted(const struct device *device);

// A buffer over `bytes` of the caller's. It starts `*skipped` bytes before `offset`, so as to be
// aligned.
vke_status buffer_wrap(struct device *device, VkBuffer handle, int64_t offset, int64_t bytes,
                       struct buffer **buffer, int64_t *skipped);
// As for buffer_import(), once nothing else can fail.
void buffer_on_release(struct buffer *buffer, struct on_release on_release);
VkBuffer buffer_handle(const struct buffer *buffer, int64_t *offset);

// A value of one of the caller's timeline semaphores.
struct timeline_point {
    VkSemaphore semaphore;
    uint64_t value;
};

// Submits what is queued, and then makes later work wait for the point, or signals it.
vke_status queue_meet(struct device *device, struct timeline_point point, bool is_wait);
