// Moving bytes between the host and a buffer: directly where the host can see the memory and no
// queued work uses it, otherwise through a batch's staging area.
#include "runtime/ring.h"

// Chunks that a download has submitted and not yet read, so that the device has two to copy while
// the host reads one.
enum { CHUNKS_AHEAD = 3 };
_Static_assert((int)CHUNKS_AHEAD < RING_BATCHES,
               "a chunk's batch would be reused before it is read");

static struct binding chunk_of(struct binding whole, int64_t chunk)
{
    int64_t done = chunk * BATCH_STAGING_BYTES;
    return (struct binding){whole.buffer, whole.offset + done,
                            smaller(whole.bytes - done, BATCH_STAGING_BYTES), whole.is_written};
}

// A full chunk is submitted to make room for the next, and is waited for only once the ring is
// full.
static vke_status upload(struct ring *ring, struct binding whole, const unsigned char *data)
{
    for (int64_t chunk = 0; chunk < divide_up(whole.bytes, BATCH_STAGING_BYTES); chunk++) {
        struct binding range = chunk_of(whole, chunk);
        struct batch *batch = NULL;
        unsigned char *staged = NULL;
        TRY(ring_open_batch(ring, 0, range.bytes, true, &batch));
        TRY(batch_add_copy(batch, range, &staged));
        memcpy(staged, data + chunk * BATCH_STAGING_BYTES, (size_t)range.bytes);
    }
    return VKE_OK;
}

// The lock is held from each copy until its bytes are read, so that no other thread reuses the
// staging area first.
static vke_status download(struct ring *ring, struct binding whole, unsigned char *data)
{
    unsigned char *staged[CHUNKS_AHEAD] = {0};
    uint64_t serials[CHUNKS_AHEAD] = {0};
    int64_t count = divide_up(whole.bytes, BATCH_STAGING_BYTES), submitted = 0;
    for (int64_t chunk = 0; chunk < count; chunk++) {
        for (; submitted < smaller(chunk + CHUNKS_AHEAD, count); submitted++) {
            struct binding range = chunk_of(whole, submitted);
            struct batch *batch = NULL;
            TRY(ring_open_batch(ring, 0, range.bytes, submitted == 0, &batch));
            TRY(batch_add_copy(batch, range, &staged[submitted % CHUNKS_AHEAD]));
            serials[submitted % CHUNKS_AHEAD] = buffer_last_use(whole.buffer);
            TRY(ring_submit(ring));
        }
        TRY(ring_wait(ring, serials[chunk % CHUNKS_AHEAD], false));
        memcpy(data + chunk * BATCH_STAGING_BYTES, staged[chunk % CHUNKS_AHEAD],
               (size_t)chunk_of(whole, chunk).bytes);
    }
    return VKE_OK;
}

vke_status buffer_write(struct buffer *buffer, int64_t offset, const void *data, int64_t bytes)
{
    struct location at = buffer_locate(buffer);
    struct ring *ring = parts_of(at.device)->ring;
    TRY(device_lock(at.device));
    vke_status status = ring_poll(ring);
    // Staging more than a batch holds would wait for the device anyway, and copy twice.
    bool is_direct =
        at.allocation->mapped && (buffer_last_use(buffer) == 0 || bytes > BATCH_STAGING_BYTES);
    if (status == VKE_OK)
        status = is_direct ? ring_wait(ring, buffer_last_use(buffer), true)
                           : upload(ring, (struct binding){buffer, offset, bytes, true}, data);
    if (device_unlock(at.device, status) == VKE_OK && is_direct && bytes > 0)
        memcpy(at.allocation->mapped + at.offset + offset, data, (size_t)bytes);
    return status;
}

vke_status buffer_read(struct buffer *buffer, int64_t offset, void *data, int64_t bytes)
{
    struct location at = buffer_locate(buffer);
    struct ring *ring = parts_of(at.device)->ring;
    TRY(device_lock(at.device));
    if (!at.allocation->mapped)
        return device_unlock(at.device,
                             download(ring, (struct binding){buffer, offset, bytes}, data));
    TRY(device_unlock(at.device, ring_wait(ring, buffer_last_use(buffer), true)));
    if (bytes > 0)
        memcpy(data, at.allocation->mapped + at.offset + offset, (size_t)bytes);
    return VKE_OK;
}

void *buffer_map(struct buffer *buffer)
{
    struct location at = buffer_locate(buffer);
    if (device_lock(at.device) != VKE_OK)
        return NULL;
    bool is_idle = ring_poll(parts_of(at.device)->ring) == VKE_OK && buffer_last_use(buffer) == 0;
    device_unlock(at.device, VKE_OK);
    return at.allocation->mapped && is_idle ? at.allocation->mapped + at.offset : NULL;
}
