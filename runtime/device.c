// What all parts of a device share.
#include "runtime/parts.h"

#include <stdlib.h>

enum { CACHED_PIPELINES = 512 };

struct device {
    struct parts parts;
    struct cache pipelines;
    atomic_bool is_lost;
    pthread_mutex_t lock;
    vke_device_statistics statistics;
};

struct device *device_allocate(const struct parts *given, struct parts **parts)
{
    struct device *device = malloc(sizeof *device);
    if (device) {
        *device = (struct device){*given, .lock = PTHREAD_MUTEX_INITIALIZER};
        cache_initialise(&device->pipelines, CACHED_PIPELINES);
        device->parts.pipelines = &device->pipelines;
        *parts = &device->parts;
    }
    return device;
}

void device_free(struct device *device)
{
    cache_destroy(&device->pipelines);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

const struct parts *parts_of(const struct device *device)
{
    return &device->parts;
}

VkDevice device_handle(const struct device *device)
{
    return device->parts.handle;
}

const vke_device_info *device_info(const struct device *device)
{
    return &device->parts.physical.info;
}

const struct capabilities *device_capabilities(const struct device *device)
{
    return &device->parts.physical.capabilities;
}

void device_lock(struct device *device)
{
    pthread_mutex_lock(&device->lock);
}

vke_status device_unlock(struct device *device, vke_status status)
{
    pthread_mutex_unlock(&device->lock);
    return status;
}

vke_device_statistics *device_counts(struct device *device)
{
    return &device->statistics;
}

vke_device_statistics device_statistics(struct device *device)
{
    pthread_mutex_lock(&device->lock);
    vke_device_statistics statistics = device->statistics;
    pthread_mutex_unlock(&device->lock);
    return statistics;
}

vke_status device_check(const struct device *device)
{
    return device->is_lost ? fail(VKE_ERROR_DEVICE,
                                  "the device was lost, and its tensors with it: open it again")
                           : VKE_OK;
}

vke_status vulkan_status(struct device *device, VkResult result, const char *function)
{
    switch (result < VK_SUCCESS ? result : VK_SUCCESS) {
    case VK_SUCCESS:
        return VKE_OK;
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return fail(VKE_ERROR_MEMORY, "out of host memory (in %s)", function);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
        return fail(VKE_ERROR_MEMORY, "out of device memory (in %s)", function);
    case VK_ERROR_DEVICE_LOST:
        if (device)
            device->is_lost = true;
        return fail(VKE_ERROR_DEVICE,
                    "the device was lost (in %s), and its tensors with it: open it again",
                    function);
    default:
        return fail(VKE_ERROR_DEVICE, "the Vulkan driver failed in %s, with VkResult %d", function,
                    (int)result);
    }
}
