// Buffers over memory that is someone else's. They stay out of the pool and its statistics.
#include "runtime/vulkan_state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <utlist.h>

int64_t buffer_import_alignment(const struct device *device)
{
    if (!device->imports_host_memory)
        return 0;
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT host = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &host};
    vkGetPhysicalDeviceProperties2(device->physical.handle, &properties);
    return (int64_t)host.minImportedHostPointerAlignment;
}

vke_status borrowed_create(struct device *device, struct slab slab, struct buffer **buffer)
{
    struct buffer *made = malloc(sizeof *made);
    struct slab *kept = malloc(sizeof *kept);
    slab.is_borrowed = true;
    vke_status status = made && kept ? slab_connect(device, &slab) : fail_host_memory();
    if (status != VKE_OK) {
        free(made);
        free(kept);
        return status;
    }
    *kept = slab;
    *made = (struct buffer){.device = device, .slab = kept, .bytes = slab.bytes};
    *buffer = made;
    return VKE_OK;
}

vke_status buffer_import(struct device *device, const void *address, int64_t bytes,
                         struct on_release on_release, struct buffer **buffer)
{
    int64_t alignment = buffer_import_alignment(device);
    if (alignment == 0)
        return fail(VKE_ERROR_UNSUPPORTED, "the device cannot import host memory");
    if ((uintptr_t)address % (uint64_t)alignment != 0)
        return fail(VKE_ERROR_UNSUPPORTED,
                    "the device imports only host memory that is aligned to %" PRId64 " bytes",
                    alignment);
    TRY(memory_check_size(device, bytes));
    int64_t mapped_bytes = round_up(bytes + BUFFER_SLACK, alignment);
    TRY(memory_check_size(device, mapped_bytes - BUFFER_SLACK));

    struct slab slab = {.bytes = bytes, .on_release = on_release};
    TRY(allocation_import(device, address, mapped_bytes, &slab.allocation));
    vke_status status = borrowed_create(device, slab, buffer);
    if (status != VKE_OK)
        allocation_destroy(device, &slab.allocation);
    return status;
}

void borrowed_give_back(struct device *device)
{
    struct buffer *buffer = NULL, *following = NULL;
    DL_FOREACH_SAFE(device->to_give_back, buffer, following) {
        if (buffer->last_use > device->completed)
            continue;
        struct on_release on_release = buffer->slab->on_release;
        DL_DELETE(device->to_give_back, buffer);
        slab_destroy(device, buffer->slab);
        free(buffer);
        if (on_release.function)
            on_release.function(on_release.context);
    }
}
