// Moving bytes between the host and a buffer: directly where the host can see the memory and no
// queued work uses it, otherwise through a batch's staging area.
#include "runtime/ring.h"

// The lock is held from each copy until its bytes are read, so that no other thread reuses the
// staging area first.
static vke_status stage(struct ring *ring, struct binding whole, unsigned char *data)
{
    for (int64_t done = 0; done < whole.bytes; done += BATCH_STAGING_BYTES) {
        struct binding range = {whole.buffer, whole.offset + done,
                                smaller(whole.bytes - done, BATCH_STAGING_BYTES), whole.is_written};
        struct batch *batch = NULL;
        unsigned char *staged = NULL;
        TRY(ring_open_batch(ring, 0, range.bytes, &batch));
        TRY(batch_add_copy(batch, range, &staged));
        if (range.is_written) {
            memcpy(staged, data + done, (size_t)range.bytes);
        } else {
            TRY(ring_wait(ring, buffer_last_use(range.buffer), false));
            memcpy(data + done, staged, (size_t)range.bytes);
        }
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
        status = is_direct
                     ? ring_wait(ring, buffer_last_use(buffer), true)
                     : stage(ring, (struct binding){buffer, offset, bytes, true}, (void *)data);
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
        return device_unlock(at.device, stage(ring, (struct binding){buffer, offset, bytes}, data));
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
