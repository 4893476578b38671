// vkeinsum inside a program that has its own Vulkan device and buffers. docs/vulkan.md is the
// guide.
//
// In the parameter structs, set `struct_size` to the struct's size and leave unused fields zero.
#ifndef VKEINSUM_VULKAN_H
#define VKEINSUM_VULKAN_H

#include "vkeinsum.h"

#include <vulkan/vulkan.h>

#ifdef __cplusplus
extern "C" {
#endif

// Before creating a device: turns on, in your structs, the features that vkeinsum needs and the
// optional ones that the physical device has, and changes nothing else. It needs no extension.
// The instance must be for Vulkan 1.2 or later. Fails if the physical device is not usable.
// If you enable computeFullSubgroups yourself, reductions on a GPU make use of it.
VKE_API vke_status vke_vulkan_request_features(VkPhysicalDevice physical_device,
                                               VkPhysicalDeviceFeatures *core,
                                               VkPhysicalDeviceVulkan11Features *version11,
                                               VkPhysicalDeviceVulkan12Features *version12);

typedef struct vke_vulkan_device_params {
    size_t struct_size;
    VkPhysicalDevice physical_device;
    VkDevice device;
    // What `device` was created with, read during the call to learn its features. A dtype whose
    // feature is off is refused, like any that a device lacks.
    const VkDeviceCreateInfo *create_info;
    VkQueue queue;         // must be able to compute
    uint32_t queue_family; // also the family that owns the buffers, yours and ours
    // Added to the usage of the buffers that hold new tensors, so that you can, say, draw from
    // them.
    VkBufferUsageFlags buffer_usage;
    // Vulkan lets one thread use a queue at a time. If another thread may use yours during a call
    // to vkeinsum, set these two, which are called around each submit.
    void (*lock_queue)(void *context);
    void (*unlock_queue)(void *context);
    void *context;
} vke_vulkan_device_params;

// A vke_device on your device and queue, which stay yours. They must outlive it and its tensors.
VKE_API vke_status vke_vulkan_device_adopt(const vke_vulkan_device_params *params,
                                           vke_device **device);

// What a wrapped buffer must have been created with. Its memory must have been allocated with
// VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT.
#define VKE_VULKAN_BUFFER_USAGE                                                                    \
    (VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT)

typedef struct vke_vulkan_tensor_params {
    size_t struct_size;
    VkBuffer buffer;
    // The range, in bytes, to which the tensor and its views keep. The first element is at
    // `offset`, which is a multiple of the element's size. For bytes, both are multiples of 4.
    VkDeviceSize offset, size;
    VkBufferUsageFlags usage; // that the buffer was created with
    vke_dtype dtype;
    int rank;
    bool is_read_only;
    const int64_t *shape;
    const int64_t *strides; // in elements; NULL means row-major
    // Called, if not NULL, once the tensor and its views are released and the work queued on them
    // is known to be done, as it is after vke_device_wait(). It must not call vkeinsum.
    void (*on_release)(void *context);
    void *context;
} vke_vulkan_tensor_params;

// A tensor over a range of your buffer, without a copy. The device must be an adopted one. Ranges
// may overlap one another, or memory from vke_vulkan_tensor_buffer(), as views may.
VKE_API vke_status vke_vulkan_tensor_wrap(vke_device *device,
                                          const vke_vulkan_tensor_params *params,
                                          vke_tensor **tensor);

// Where the first element of a tensor on an adopted device lies; vke_tensor_strides() gives the
// rest. The buffer may hold other tensors too. Keep the tensor until your work on it is done.
VKE_API vke_status vke_vulkan_tensor_buffer(const vke_tensor *tensor, VkBuffer *buffer,
                                            VkDeviceSize *offset);

// Both take a timeline semaphore, submit what is queued, and return without waiting for it.

// Work queued after this starts when the semaphore has reached `value`. If the work that signals it
// goes to the same queue, submit that first.
VKE_API vke_status vke_vulkan_wait(vke_device *device, VkSemaphore semaphore, uint64_t value);
// The semaphore is set to `value` when all work queued before this is done.
VKE_API vke_status vke_vulkan_signal(vke_device *device, VkSemaphore semaphore, uint64_t value);

#ifdef __cplusplus
}
#endif

#endif
