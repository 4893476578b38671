// The pool: slabs from the driver, carved into buffers and kept for reuse. It knows of queued work
// only by serials, which number the batches from 1.
#pragma once

#include "runtime/allocation.h"

// Null if memory has run out. To be emptied, and then freed with free().
struct pool *pool_create(void);
// For a device that is idle: destroys all its buffers, released or not.
void pool_empty(struct device *device);

// Where a buffer lies, which never changes.
struct location {
    struct device *device;
    const struct allocation *allocation;
    int64_t offset, bytes;
};

struct location buffer_locate(const struct buffer *buffer);

// The rest are called with the device's lock held.

// A buffer over memory that is someone else's, which stays out of the pool and its statistics.
// Takes over the allocation, even if it fails.
vke_status pool_borrow(struct device *device, struct allocation allocation, int64_t offset,
                       int64_t bytes, struct buffer **buffer);
// After VKE_ERROR_MEMORY, shrink the pool and say that memory `is_short`. It then asks the driver
// for no more than `bytes`, whatever the budget, and takes any range that fits.
vke_status pool_carve(struct device *device, int64_t bytes, bool is_short, struct buffer **buffer);
// Returns unused slabs to the driver until at most `kept_bytes` of them remain. Slabs that queued
// work still uses are left alone.
void pool_shrink(struct device *device, int64_t kept_bytes);
// Returns as many unused slabs as the process is beyond its budget by, and gives the headroom that
// it had before.
int64_t pool_meet_budget(struct device *device);
// Learns that the batches up to this one are done, and lets go of what only they held.
void pool_retire(struct device *device, uint64_t serial);

// The serial of the last batch that touches the buffer's memory, or 0 if that is known to be done.
uint64_t buffer_last_use(const struct buffer *buffer);
void buffer_mark_use(struct buffer *buffer, uint64_t serial);
