#include "runtime/pool.h"

#include "runtime/clock.h"

#include <inttypes.h>
#include <stdlib.h>
#include <utlist.h>

// Smaller buffers share slabs of this size, as drivers may allow only 4,096 allocations.
#define SHARED_SLAB_BYTES (16 * MIB)
// Unused slabs are kept up to this, or a quarter of the heap: touching fresh memory costs more
// than most kernels do.
#define POOL_BYTES GIB
// Between looks at the budget when buffers are released, as a look costs more than a small call.
#define BUDGET_SECONDS 0.1

struct slab {
    struct allocation allocation;
    int64_t bytes;
    bool is_borrowed; // then it is one buffer, and never joins the pool
    struct on_release on_release;
};

// A range of a slab, in use or free.
struct buffer {
    struct device *device;
    struct slab *slab;
    int64_t offset, bytes;
    uint64_t last_use;
    bool is_free;
    struct buffer *before, *after; // neighbours in the slab
    struct buffer *prev, *next;    // in one of the pool's lists; named as utlist requires
};

struct pool {
    struct buffer *free_ranges, *in_use;
    struct buffer *to_give_back; // borrowed buffers that only queued work still uses
    uint64_t completed;          // the serial of the last batch that is known to be done
    double budget_read_at;
};

struct pool *pool_create(void)
{
    return calloc(1, sizeof(struct pool));
}

static int64_t shared_slab_bytes(const struct capabilities *capabilities)
{
    int64_t bytes = smaller(SHARED_SLAB_BYTES, capabilities->max_allocation_bytes);
    return round_up(smaller(bytes, capabilities->heap_bytes / 16), BUFFER_ALIGNMENT);
}

vke_status pool_borrow(struct device *device, struct allocation allocation, int64_t offset,
                       int64_t bytes, struct buffer **buffer)
{
    struct slab *slab = malloc(sizeof *slab);
    struct buffer *range = malloc(sizeof *range);
    if (!slab || !range) {
        free(slab);
        free(range);
        allocation_destroy(device, &allocation);
        return fail_host_memory();
    }
    *slab = (struct slab){allocation, bytes, .is_borrowed = true};
    *range = (struct buffer){device, slab, offset, bytes};
    DL_APPEND(parts_of(device)->pool->in_use, range);
    *buffer = range;
    return VKE_OK;
}

static void destroy_slab(struct buffer *whole)
{
    struct on_release on_release = whole->slab->on_release;
    allocation_destroy(whole->device, &whole->slab->allocation);
    free(whole->slab);
    free(whole);
    if (on_release.function)
        on_release.function(on_release.context);
}

// Adds a slab to the pool, as one free range.
static vke_status add_slab(struct device *device, int64_t bytes, struct buffer **added)
{
    vke_device_statistics *counts = device_counts(device);
    if ((int64_t)counts->reserved_bytes + bytes > device_capabilities(device)->heap_bytes)
        return fail(VKE_ERROR_MEMORY, "out of device memory");
    struct allocation allocation = {0};
    TRY(allocation_create(device, MEMORY_TENSORS, bytes + BUFFER_SLACK, &allocation));
    TRY(pool_borrow(device, allocation, 0, bytes, added));
    (*added)->slab->is_borrowed = false;
    (*added)->is_free = true;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list holds `*added`
    DL_DELETE(parts_of(device)->pool->in_use, *added);
    DL_APPEND(parts_of(device)->pool->free_ranges, *added);
    counts->reserved_bytes += (uint64_t)bytes;
    counts->allocations++;
    return VKE_OK;
}

static bool is_whole_slab(const struct buffer *range)
{
    return range->bytes == range->slab->bytes;
}

static int64_t unused_slab_bytes(const struct pool *pool)
{
    const struct buffer *range = NULL;
    int64_t bytes = 0;
    DL_FOREACH(pool->free_ranges, range)
        bytes += is_whole_slab(range) ? range->bytes : 0;
    return bytes;
}

void pool_shrink(struct device *device, int64_t kept_bytes)
{
    struct pool *pool = parts_of(device)->pool;
    struct buffer *range = NULL, *following = NULL;
    int64_t unused_bytes = unused_slab_bytes(pool);
    DL_FOREACH_SAFE(pool->free_ranges, range, following) {
        if (unused_bytes <= kept_bytes)
            break;
        if (!is_whole_slab(range) || range->last_use > pool->completed)
            continue;
        unused_bytes -= range->bytes;
        device_counts(device)->reserved_bytes -= (uint64_t)range->bytes;
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list holds `range`
        DL_DELETE(pool->free_ranges, range);
        destroy_slab(range);
    }
}

int64_t pool_meet_budget(struct device *device)
{
    struct pool *pool = parts_of(device)->pool;
    int64_t headroom = allocation_headroom(device);
    pool->budget_read_at = seconds_now();
    if (headroom < 0)
        pool_shrink(device, unused_slab_bytes(pool) + headroom);
    return headroom;
}

// The tightest fit. A large slab goes only to a buffer that mostly fills it, as a small one would
// keep all of it from being returned, unless memory `is_short`.
static struct buffer *find_free_range(struct device *device, int64_t bytes, bool is_short)
{
    int64_t shared_bytes = shared_slab_bytes(device_capabilities(device));
    struct buffer *best = NULL, *range = NULL;
    DL_FOREACH(parts_of(device)->pool->free_ranges, range) {
        bool suits = range->slab->bytes <= shared_bytes || bytes >= range->slab->bytes / 4 * 3;
        if (range->bytes >= bytes && (suits || is_short) && (!best || range->bytes < best->bytes))
            best = range;
    }
    return best;
}

static vke_status find_or_add_range(struct device *device, int64_t bytes, bool is_short,
                                    struct buffer **range)
{
    const struct capabilities *capabilities = device_capabilities(device);
    if (!is_short) {
        if ((*range = find_free_range(device, bytes, false)))
            return VKE_OK;
        // Beyond the budget a driver may move memory to the host instead of failing. Emptying the
        // whole pool takes a wait, which on an adopted device might be for the caller itself.
        int64_t slab_bytes = larger(bytes, shared_slab_bytes(capabilities));
        if (unused_slab_bytes(parts_of(device)->pool) > 0 &&
            allocation_headroom(device) < slab_bytes) {
            if (!parts_of(device)->is_adopted)
                return VKE_ERROR_MEMORY;
            pool_shrink(device, 0);
        }
        return add_slab(device, slab_bytes, range);
    }
    vke_status status = add_slab(device, bytes, range);
    if (status != VKE_ERROR_MEMORY)
        return status;
    if ((*range = find_free_range(device, bytes, true)))
        return VKE_OK;
    return fail(VKE_ERROR_MEMORY,
                "%s: %" PRId64 " bytes are needed, and %" PRIu64 " of %" PRId64 " are in use",
                error_message(), bytes, device_counts(device)->used_bytes,
                capabilities->heap_bytes);
}

vke_status pool_carve(struct device *device, int64_t bytes, bool is_short, struct buffer **buffer)
{
    struct buffer *range = NULL;
    TRY(find_or_add_range(device, bytes, is_short, &range));
    if (range->bytes == bytes) {
        DL_DELETE(parts_of(device)->pool->free_ranges, range);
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
    DL_APPEND(parts_of(device)->pool->in_use, *buffer);
    vke_device_statistics *counts = device_counts(device);
    counts->used_bytes += (uint64_t)bytes;
    if (counts->peak_bytes < counts->used_bytes)
        counts->peak_bytes = counts->used_bytes;
    return VKE_OK;
}

// Lets `range` take in the free range after it.
static void merge_with_next(struct pool *pool, struct buffer *range)
{
    struct buffer *absorbed = range->after;
    range->bytes += absorbed->bytes;
    if (range->last_use < absorbed->last_use)
        range->last_use = absorbed->last_use;
    range->after = absorbed->after;
    if (range->after)
        range->after->before = range;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list holds every free range
    DL_DELETE(pool->free_ranges, absorbed);
    free(absorbed);
}

void pool_retire(struct device *device, uint64_t serial)
{
    struct pool *pool = parts_of(device)->pool;
    struct buffer *buffer = NULL, *following = NULL;
    pool->completed = serial;
    DL_FOREACH_SAFE(pool->to_give_back, buffer, following) {
        if (buffer->last_use > serial)
            continue;
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list holds `buffer`
        DL_DELETE(pool->to_give_back, buffer);
        destroy_slab(buffer);
    }
    const vke_device_statistics *counts = device_counts(device);
    int64_t limit = smaller(POOL_BYTES, device_capabilities(device)->heap_bytes / 4);
    if ((int64_t)(counts->reserved_bytes - counts->used_bytes) > limit)
        pool_shrink(device, limit);
    if (seconds_now() - pool->budget_read_at > BUDGET_SECONDS)
        pool_meet_budget(device);
}

static void return_to_pool(struct pool *pool, struct buffer *buffer)
{
    device_counts(buffer->device)->used_bytes -= (uint64_t)buffer->bytes;
    buffer->is_free = true;
    DL_APPEND(pool->free_ranges, buffer);
    if (buffer->after && buffer->after->is_free)
        merge_with_next(pool, buffer);
    if (buffer->before && buffer->before->is_free)
        merge_with_next(pool, buffer->before);
}

void buffer_destroy(struct buffer *buffer)
{
    if (!buffer || device_is_abandoned(buffer->device) || device_lock(buffer->device) != VKE_OK)
        return;
    struct device *device = buffer->device;
    struct pool *pool = parts_of(device)->pool;
    DL_DELETE(pool->in_use, buffer);
    if (buffer->slab->is_borrowed)
        DL_APPEND(pool->to_give_back, buffer);
    else
        return_to_pool(pool, buffer);
    pool_retire(device, pool->completed);
    device_unlock(device, VKE_OK);
}

void pool_empty(struct device *device)
{
    struct buffer *buffer = NULL, *following = NULL;
    DL_FOREACH_SAFE(parts_of(device)->pool->in_use, buffer, following)
        buffer_destroy(buffer);
    pool_retire(device, UINT64_MAX);
    pool_shrink(device, 0);
}

void buffer_on_release(struct buffer *buffer, struct on_release on_release)
{
    buffer->slab->on_release = on_release;
}

struct location buffer_locate(const struct buffer *buffer)
{
    return (struct location){buffer->device, &buffer->slab->allocation, buffer->offset,
                             buffer->bytes};
}

uint64_t buffer_address(const struct buffer *buffer)
{
    return buffer->slab->allocation.address + (uint64_t)buffer->offset;
}

uint64_t buffer_last_use(const struct buffer *buffer)
{
    return buffer->last_use > parts_of(buffer->device)->pool->completed ? buffer->last_use : 0;
}

void buffer_mark_use(struct buffer *buffer, uint64_t serial)
{
    buffer->last_use = serial;
}
