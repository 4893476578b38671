#include "runtime/features.h"

#include <stdio.h>

// Those that we use.
struct enabled_features {
    bool float64, int64, storage16, addresses, timelines;
};

static vke_status probe_usable(VkPhysicalDevice physical, struct candidate *candidate)
{
    const char *lack = probe_device(physical, candidate);
    if (lack)
        return fail(VKE_ERROR_UNSUPPORTED, "%s lacks %s", candidate->info.name, lack);
    return VKE_OK;
}

vke_status adoption_request_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures *core,
                                     VkPhysicalDeviceVulkan11Features *version11,
                                     VkPhysicalDeviceVulkan12Features *version12)
{
    struct candidate candidate;
    struct features features;
    TRY(probe_usable(physical, &candidate));
    features_choose(&candidate, &features);
    core->shaderFloat64 |= features.chain.features.shaderFloat64;
    core->shaderInt64 |= features.chain.features.shaderInt64;
    version11->storageBuffer16BitAccess |= features.version11.storageBuffer16BitAccess;
    version12->bufferDeviceAddress = version12->timelineSemaphore = VK_TRUE;
    return VKE_OK;
}

// Vulkan has two places for each of them.
static struct enabled_features read_enabled(const VkDeviceCreateInfo *created)
{
    struct enabled_features enabled = {0};
    const VkPhysicalDeviceFeatures *core = created->pEnabledFeatures;
    for (const VkBaseInStructure *link = created->pNext; link; link = link->pNext) {
        const void *next = link;
        switch (link->sType) {
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2:
            core = &((const VkPhysicalDeviceFeatures2 *)next)->features;
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES:
            enabled.storage16 =
                ((const VkPhysicalDeviceVulkan11Features *)next)->storageBuffer16BitAccess;
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES:
            enabled.storage16 =
                ((const VkPhysicalDevice16BitStorageFeatures *)next)->storageBuffer16BitAccess;
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES:
            enabled.addresses =
                ((const VkPhysicalDeviceVulkan12Features *)next)->bufferDeviceAddress;
            enabled.timelines = ((const VkPhysicalDeviceVulkan12Features *)next)->timelineSemaphore;
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES:
            enabled.addresses =
                ((const VkPhysicalDeviceBufferDeviceAddressFeatures *)next)->bufferDeviceAddress;
            break;
        case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES:
            enabled.timelines =
                ((const VkPhysicalDeviceTimelineSemaphoreFeatures *)next)->timelineSemaphore;
            break;
        default:
            break;
        }
    }
    enabled.float64 = core && core->shaderFloat64;
    enabled.int64 = core && core->shaderInt64;
    return enabled;
}

vke_status adoption_probe(const struct adoption *adoption, const VkDeviceCreateInfo *created,
                          struct candidate *candidate)
{
    TRY(probe_usable(adoption->physical, candidate));
    struct enabled_features enabled = read_enabled(created);
    if (!enabled.addresses || !enabled.timelines)
        return fail(
            VKE_ERROR_UNSUPPORTED,
            "the device was created without the feature %s: see vke_vulkan_request_features()",
            enabled.addresses ? "timelineSemaphore" : "bufferDeviceAddress");
    if (!(probe_queue_family(adoption->physical, adoption->queue.family).queueFlags &
          VK_QUEUE_COMPUTE_BIT))
        return fail(VKE_ERROR_ARGUMENT, "queue family %u cannot compute", adoption->queue.family);
    candidate->queue_family = adoption->queue.family;

    struct capabilities *capabilities = &candidate->capabilities;
    capabilities->float64 = enabled.float64;
    capabilities->int64 = enabled.int64;
    capabilities->storage16 = enabled.storage16;
    // The caller's buffers have neither slack nor texel views.
    capabilities->reads_exactly = true;
    capabilities->texel_buffers = false;
    if (capabilities->fast_loads == LOADS_TEXEL || !enabled.int64)
        capabilities->fast_loads = LOADS_VECTOR;
    // Only the queue knows of the caller's work, so transfers go through it too.
    capabilities->host_visible = false;
    candidate->info.dtypes = dtypes_of(capabilities);
    (void)snprintf(candidate->info.selector, sizeof candidate->info.selector, "adopted");
    return VKE_OK;
}

vke_status device_check_adopted(const struct device *device)
{
    if (!device->adoption.handle)
        return fail(VKE_ERROR_ARGUMENT, "the device is not one from vke_vulkan_device_adopt()");
    return VKE_OK;
}

vke_status buffer_wrap(struct device *device, VkBuffer handle, int64_t offset, int64_t bytes,
                       struct buffer **buffer, int64_t *skipped)
{
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(device->handle, handle, &requirements);
    if ((uint64_t)offset + (uint64_t)bytes > requirements.size)
        return fail(VKE_ERROR_ARGUMENT, "the range goes past the end of the buffer");
    VkBufferDeviceAddressInfo address = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                         handle};
    if (vkGetBufferDeviceAddress(device->handle, &address) % BINDING_ALIGNMENT != 0)
        return fail(VKE_ERROR_ARGUMENT, "the buffer must be bound at a multiple of %d bytes",
                    BINDING_ALIGNMENT);

    *skipped = offset % BINDING_ALIGNMENT;
    struct slab slab = {.allocation.handle = handle, .bytes = bytes + *skipped};
    TRY(borrowed_create(device, slab, buffer));
    (*buffer)->slab->is_callers = true;
    (*buffer)->offset = offset - *skipped;
    return VKE_OK;
}

void buffer_on_release(struct buffer *buffer, struct on_release on_release)
{
    buffer->slab->on_release = on_release;
}

VkBuffer buffer_handle(const struct buffer *buffer, int64_t *offset)
{
    *offset = buffer->offset;
    return buffer->slab->allocation.handle;
}
