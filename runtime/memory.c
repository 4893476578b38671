// The pool: slabs from the driver, carved into buffers and kept for reuse.
#include "runtime/vulkan_state.h"

#include <inttypes.h>
#include <stdlib.h>
#include <utlist.h>

// Smaller buffers share slabs of this size, as drivers may allow only 4,096 allocations.
#define SHARED_SLAB_BYTES (16 * MIB)
// Unused slabs are kept up to this, or a quarter of the heap: touching fresh memory costs more
// than most kernels do.
#define POOL_BYTES GIB

static int64_t shared_slab_bytes(const struct capabilities *capabilities)
{
    int64_t bytes = smaller(SHARED_SLAB_BYTES, capabilities->max_allocation_bytes);
    return round_up(smaller(bytes, capabilities->heap_bytes / 16), BUFFER_ALIGNMENT);
}

void slab_destroy(struct device *device, struct slab *slab)
{
    vkDestroyBufferView(device->handle, slab->texels, NULL);
    if (!slab->is_callers)
        allocation_destroy(device, &slab->allocation);
    free(slab);
}

vke_status slab_connect(struct device *device, struct slab *slab)
{
    VkBufferDeviceAddressInfo address = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                         .buffer = slab->allocation.handle};
    slab->address = vkGetBufferDeviceAddress(device->handle, &address);
    if (!device->physical.capabilities.texel_buffers)
        return VKE_OK;
    VkBufferViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                   .buffer = slab->allocation.handle,
                                   .format = VK_FORMAT_R32G32B32A32_UINT,
                                   .range = VK_WHOLE_SIZE};
    return VULKAN_MAKE(device, &slab->texels, vkCreateBufferView, device->handle, &view, NULL);
}

// Adds a slab to the pool, as one free range.
static vke_status add_slab(struct device *device, int64_t bytes, struct buffer **added)
{
    if ((int64_t)device->statistics.reserved_bytes + bytes >
        device->physical.capabilities.heap_bytes)
        return fail(VKE_ERROR_MEMORY, "out of device memory");
    struct slab *slab = calloc(1, sizeof *slab);
    struct buffer *range = calloc(1, sizeof *range);
    if (!slab || !range) {
        free(slab);
        free(range);
        return fail_host_memory();
    }
    slab->bytes = bytes;
    vke_status status =
        allocation_create(device, MEMORY_TENSORS, bytes + BUFFER_SLACK, &slab->allocation);
    if (status == VKE_OK)
        status = slab_connect(device, slab);
    if (status != VKE_OK) {
        slab_destroy(device, slab);
        free(range);
        return status;
    }
    *range = (struct buffer){.device = device, .slab = slab, .bytes = bytes, .is_free = true};
    DL_APPEND(device->free_ranges, range);
    device->statistics.reserved_bytes += (uint64_t)bytes;
    device->statistics.allocations++;
    *added = range;
    return VKE_OK;
}

static bool is_whole_slab(const struct buffer *range)
{
    return range->bytes == range->slab->bytes;
}

void memory_shrink_pool(struct device *device, int64_t kept_bytes)
{
    struct buffer *range = NULL, *following = NULL;
    int64_t unused_bytes = 0;
    DL_FOREACH(device->free_ranges, range)
        unused_bytes += is_whole_slab(range) ? range->bytes : 0;
    DL_FOREACH_SAFE(device->free_ranges, range, following) {
        if (unused_bytes <= kept_bytes)
            break;
        if (!is_whole_slab(range) || range->last_use > device->completed)
            continue;
        unused_bytes -= range->bytes;
        device->statistics.reserved_bytes -= (uint64_t)range->bytes;
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list holds `range`
        DL_DELETE(device->free_ranges, range);
        slab_destroy(device, range->slab);
        free(range);
    }
}

// The tightest fit. A large slab goes only to a buffer that mostly fills it, as a small one would
// keep all of it from being returned, unless memory `is_short`.
static struct buffer *find_free_range(struct device *device, int64_t bytes, bool is_short)
{
    int64_t shared_bytes = shared_slab_bytes(&device->physical.capabilities);
    struct buffer *best = NULL, *range = NULL;
    DL_FOREACH(device->free_ranges, range) {
        bool suits = range->slab->bytes <= shared_bytes || bytes >= range->slab->bytes / 4 * 3;
        if (range->bytes >= bytes && (suits || is_short) && (!best || range->bytes < best->bytes))
            best = range;
    }
    return best;
}

static vke_status empty_pool(struct device *device)
{
    TRY(queue_wait_for(device, device->submitted + 1));
    memory_shrink_pool(device, 0);
    return VKE_OK;
}

static vke_status grow_pool(struct device *device, int64_t bytes, struct buffer **range)
{
    const struct capabilities *capabilities = &device->physical.capabilities;
    vke_status status = add_slab(device, larger(bytes, shared_slab_bytes(capabilities)), range);
    if (status != VKE_ERROR_MEMORY)
        return status;
    TRY(empty_pool(device));
    status = add_slab(device, bytes, range);
    if (status != VKE_ERROR_MEMORY)
        return status;
    if ((*range = find_free_range(device, bytes, true)))
        return VKE_OK;
    return fail(VKE_ERROR_MEMORY,
                "%s: %" PRId64 " bytes are needed, and %" PRIu64 " of %" PRId64 " are in use",
                error_message(), bytes, device->statistics.used_bytes, capabilities->heap_bytes);
}

static vke_status carve(struct device *device, int64_t bytes, struct buffer **buffer)
{
    struct buffer *range = find_free_range(device, bytes, false);
    if (!range)
        TRY(grow_pool(device, bytes, &range));

    if (range->bytes == bytes) {
        DL_DELETE(device->free_ranges, range);
        *buffer = range;
    } else {
        struct buffer *front = malloc(sizeof *front);
        if (!front)
            return fail_host_memory();
        *front = *range;
        front->bytes = bytes;
        front->after = range;
        if (front->before)
            front->before->after = front;
        range->before = front;
        range->offset += bytes;
        range->bytes -= bytes;
        *buffer = front;
    }
    (*buffer)->is_free = false;
    device->statistics.used_bytes += (uint64_t)bytes;
    if (device->statistics.peak_bytes < device->statistics.used_bytes)
        device->statistics.peak_bytes = device->statistics.used_bytes;
    return VKE_OK;
}

vke_status memory_check_size(const struct device *device, int64_t bytes)
{
    int64_t limit = device->physical.capabilities.max_allocation_bytes;
    if (bytes > limit)
        return fail(VKE_ERROR_LIMIT,
                    "%" PRId64 " bytes are beyond this device's limit of %" PRId64
                    " for one allocation",
                    bytes, limit);
    return VKE_OK;
}

vke_status buffer_create(struct device *device, int64_t bytes, struct buffer **buffer)
{
    TRY(memory_check_size(device, bytes));
    pthread_mutex_lock(&device->lock);
    vke_status status = carve(device, round_up(larger(bytes, 1), BUFFER_ALIGNMENT), buffer);
    pthread_mutex_unlock(&device->lock);
    return status;
}

// Lets `range` take in the free range after it.
static void merge_with_next(struct device *device, struct buffer *range)
{
    struct buffer *absorbed = range->after;
    range->bytes += absorbed->bytes;
    if (range->last_use < absorbed->last_use)
        range->last_use = absorbed->last_use;
    range->after = absorbed->after;
    if (range->after)
        range->after->before = range;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list holds every free range
    DL_DELETE(device->free_ranges, absorbed);
    free(absorbed);
}

void memory_bound_pool(struct device *device)
{
    int64_t limit = smaller(POOL_BYTES, device->physical.capabilities.heap_bytes / 4);
    if ((int64_t)(device->statistics.reserved_bytes - device->statistics.used_bytes) > limit)
        memory_shrink_pool(device, limit);
}

static void return_to_pool(struct device *device, struct buffer *buffer)
{
    device->statistics.used_bytes -= (uint64_t)buffer->bytes;
    buffer->is_free = true;
    DL_APPEND(device->free_ranges, buffer);
    if (buffer->after && buffer->after->is_free)
        merge_with_next(device, buffer);
    if (buffer->before && buffer->before->is_free)
        merge_with_next(device, buffer->before);
    memory_bound_pool(device);
}

uint64_t buffer_address(const struct buffer *buffer)
{
    return buffer->slab->address + (uint64_t)buffer->offset;
}

void buffer_destroy(struct buffer *buffer)
{
    if (!buffer)
        return;
    struct device *device = buffer->device;
    pthread_mutex_lock(&device->lock);
    if (buffer->slab->is_borrowed) {
        DL_APPEND(device->to_give_back, buffer);
        borrowed_give_back(device);
    } else {
        return_to_pool(device, buffer);
    }
    pthread_mutex_unlock(&device->lock);
}

vke_status device_trim(struct device *device)
{
    pthread_mutex_lock(&device->lock);
    vke_status status = empty_pool(device);
    pthread_mutex_unlock(&device->lock);
    return status;
}
