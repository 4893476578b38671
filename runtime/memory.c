// Making buffers: from the pool, for which it may wait, or over the host's memory.
#include "runtime/ring.h"

#include <inttypes.h>

static vke_status empty_pool(struct device *device)
{
    TRY(ring_wait(parts_of(device)->ring, ALL_WORK, false));
    pool_shrink(device, 0);
    return VKE_OK;
}

static vke_status carve(struct device *device, int64_t bytes, struct buffer **buffer)
{
    vke_status status = pool_carve(device, bytes, false, buffer);
    if (status != VKE_ERROR_MEMORY)
        return status;
    TRY(empty_pool(device));
    return pool_carve(device, bytes, true, buffer);
}

vke_status buffer_create(struct device *device, int64_t bytes, struct buffer **buffer)
{
    TRY(allocation_check_size(device, bytes));
    int64_t rounded = round_up(larger(bytes, 1), BUFFER_ALIGNMENT);
    TRY(device_lock(device));
    return device_unlock(device, carve(device, rounded, buffer));
}

int64_t device_available_bytes(struct device *device)
{
    if (device_lock(device) != VKE_OK)
        return 0;
    const vke_device_statistics *counts = device_counts(device);
    int64_t unused = (int64_t)(counts->reserved_bytes - counts->used_bytes);
    int64_t in_heap = device_capabilities(device)->heap_bytes - (int64_t)counts->used_bytes;
    int64_t in_budget = pool_meet_budget(device) + unused;
    device_unlock(device, VKE_OK);
    return larger(0, smaller(in_heap, in_budget));
}

vke_status device_trim(struct device *device)
{
    TRY(device_lock(device));
    return device_unlock(device, empty_pool(device));
}

int64_t buffer_import_alignment(const struct device *device)
{
    return device_capabilities(device)->import_alignment;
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
    TRY(allocation_check_size(device, bytes));
    int64_t mapped_bytes = round_up(bytes + BUFFER_SLACK, alignment);
    TRY(allocation_check_size(device, mapped_bytes - BUFFER_SLACK));

    struct allocation allocation = {0};
    TRY(device_lock(device));
    vke_status status = allocation_import(device, address, mapped_bytes, &allocation);
    if (status == VKE_OK && (status = pool_borrow(device, allocation, 0, bytes, buffer)) == VKE_OK)
        buffer_on_release(*buffer, on_release);
    return device_unlock(device, status);
}
