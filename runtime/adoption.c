#include "runtime/pool.h"

#include <stdio.h>

vke_status adoption_request_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures *core,
                                     VkPhysicalDeviceVulkan11Features *version11,
                                     VkPhysicalDeviceVulkan12Features *version12)
{
    struct candidate candidate;
    TRY(probe_device(physical, &candidate));
    core->shaderFloat64 |= candidate.capabilities.float64;
    core->shaderInt64 |= candidate.capabilities.int64;
    core->shaderInt16 |= candidate.capabilities.int16;
    version11->storageBuffer16BitAccess |= candidate.capabilities.storage16;
    version12->bufferDeviceAddress = version12->timelineSemaphore = VK_TRUE;
    return VKE_OK;
}

// The chain's struct of this type, or else one in which every feature is off.
static const void *find_features(const VkDeviceCreateInfo *created, VkStructureType type)
{
    static const max_align_t zeros[32];
    const VkBaseInStructure *link = created->pNext;
    while (link && link->sType != type)
        link = link->pNext;
    return link ? (const void *)link : zeros;
}

static bool enables_full_subgroups(const VkDeviceCreateInfo *created)
{
    const VkPhysicalDeviceVulkan13Features *version13 =
        find_features(created, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
    const VkPhysicalDeviceSubgroupSizeControlFeatures *size_control =
        find_features(created, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES);
    return version13->computeFullSubgroups || size_control->computeFullSubgroups;
}

vke_status adoption_probe(const struct adoption *adoption, const VkDeviceCreateInfo *created,
                          struct candidate *candidate)
{
    TRY(probe_device(adoption->physical, candidate));
    // Vulkan has two places for each feature.
    const VkPhysicalDeviceFeatures2 *chained =
        find_features(created, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    const VkPhysicalDeviceVulkan11Features *version11 =
        find_features(created, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
    const VkPhysicalDeviceVulkan12Features *version12 =
        find_features(created, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    const VkPhysicalDevice16BitStorageFeatures *storage =
        find_features(created, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES);
    const VkPhysicalDeviceBufferDeviceAddressFeatures *address =
        find_features(created, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES);
    const VkPhysicalDeviceTimelineSemaphoreFeatures *timeline =
        find_features(created, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES);
    bool addresses = version12->bufferDeviceAddress || address->bufferDeviceAddress;
    if (!addresses || !(version12->timelineSemaphore || timeline->timelineSemaphore))
        return fail(
            VKE_ERROR_UNSUPPORTED,
            "the device was created without the feature %s: see vke_vulkan_request_features()",
            addresses ? "timelineSemaphore" : "bufferDeviceAddress");
    if (!probe_queue_family(candidate, adoption->queue.family))
        return fail(VKE_ERROR_ARGUMENT, "queue family %u cannot compute", adoption->queue.family);

    struct capabilities *capabilities = &candidate->capabilities;
    const VkPhysicalDeviceFeatures *core =
        created->pEnabledFeatures ? created->pEnabledFeatures : &chained->features;
    capabilities->float64 &= core->shaderFloat64;
    capabilities->int64 &= core->shaderInt64;
    capabilities->int16 &= core->shaderInt16;
    capabilities->converts_to_f16 &= version12->shaderFloat16;
    capabilities->storage16 =
        version11->storageBuffer16BitAccess || storage->storageBuffer16BitAccess;
    candidate->can_ask_full_subgroups = enables_full_subgroups(created);
    capabilities->full_subgroups =
        candidate->can_ask_full_subgroups || capabilities->full_subgroups_unasked;
    // The caller's buffers have no slack, and need not allow views.
    capabilities->reads_exactly = capabilities->never_waits = true;
    capabilities->texel_buffers = false;
    capabilities->min_view_bytes = capabilities->max_view_bytes = 0;
    if (capabilities->fast_loads == LOADS_TEXEL || !capabilities->int64)
        capabilities->fast_loads = LOADS_VECTOR;
    // Only the queue knows of the caller's work, so transfers go through it too.
    capabilities->host_visible = false;
    capabilities->import_alignment = 0;
    candidate_update_info(candidate);
    (void)snprintf(candidate->info.selector, sizeof candidate->info.selector, "adopted");
    return VKE_OK;
}

vke_status device_check_adopted(const struct device *device)
{
    if (!parts_of(device)->is_adopted)
        return fail(VKE_ERROR_ARGUMENT, "the device is not one from vke_vulkan_device_adopt()");
    return device_check_process(device);
}

vke_status buffer_wrap(struct device *device, VkBuffer handle, int64_t offset, int64_t bytes,
                       struct buffer **buffer, int64_t *skipped)
{
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(device_handle(device), handle, &requirements);
    if ((uint64_t)offset + (uint64_t)bytes > requirements.size)
        return fail(VKE_ERROR_ARGUMENT, "the range goes past the end of the buffer");
    VkBufferDeviceAddressInfo address = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                         handle};
    struct allocation allocation = {.handle = handle, .is_callers = true};
    allocation.address = vkGetBufferDeviceAddress(device_handle(device), &address);
    if (allocation.address % BINDING_ALIGNMENT != 0)
        return fail(VKE_ERROR_ARGUMENT, "the buffer must be bound at a multiple of %d bytes",
                    BINDING_ALIGNMENT);

    *skipped = offset % BINDING_ALIGNMENT;
    TRY(device_lock(device));
    return device_unlock(
        device, pool_borrow(device, allocation, offset - *skipped, bytes + *skipped, buffer));
}

VkBuffer buffer_handle(const struct buffer *buffer, int64_t *offset)
{
    *offset = buffer_locate(buffer).offset;
    return buffer_locate(buffer).allocation->handle;
}
