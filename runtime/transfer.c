// Moving bytes between the host and a buffer: directly where the host can see the memory and no
// queued work uses it, otherwise through a batch's staging area.
#include "runtime/vulkan_state.h"

#include <string.h>

// Queues a copy between the buffer and the staging area, and says where in that area.
static vke_status queue_copy(struct binding range, unsigned char **staged)
{
    struct device *device = range.buffer->device;
    struct batch *batch = NULL;
    TRY(queue_open_batch(device, 0, range.bytes, &batch));
    if (!batch->staging.handle)
        TRY(allocation_create(device, MEMORY_STAGING, BATCH_STAGING_BYTES, &batch->staging));

    VkBuffer tensors = range.buffer->slab->allocation.handle;
    VkDeviceSize in_tensors = (VkDeviceSize)(range.buffer->offset + range.offset);
    VkDeviceSize in_staging = (VkDeviceSize)batch->staging_bytes;
    struct command *command = queue_add_command(device, &range, 1);
    command->copy.source = range.is_written ? batch->staging.handle : tensors;
    command->copy.target = range.is_written ? tensors : batch->staging.handle;
    command->copy.region = (VkBufferCopy){.srcOffset = range.is_written ? in_staging : in_tensors,
                                          .dstOffset = range.is_written ? in_tensors : in_staging,
                                          .size = (VkDeviceSize)range.bytes};
    *staged = batch->staging.mapped + in_staging;
    batch->staging_bytes += round_up(range.bytes, BINDING_ALIGNMENT);
    return VKE_OK;
}

static vke_status write_staged(struct buffer *buffer, int64_t offset, const unsigned char *data,
                               int64_t bytes)
{
    for (int64_t done = 0; done < bytes; done += BATCH_STAGING_BYTES) {
        struct binding range = {buffer, offset + done, smaller(bytes - done, BATCH_STAGING_BYTES),
                                .is_written = true};
        unsigned char *staged = NULL;
        TRY(queue_copy(range, &staged));
        memcpy(staged, data + done, (size_t)range.bytes);
    }
    return VKE_OK;
}

// The lock is held throughout, so that no other thread reuses the staging area before it is read.
static vke_status read_staged(struct buffer *buffer, int64_t offset, unsigned char *data,
                              int64_t bytes)
{
    for (int64_t done = 0; done < bytes; done += BATCH_STAGING_BYTES) {
        struct binding range = {buffer, offset + done, smaller(bytes - done, BATCH_STAGING_BYTES),
                                .is_written = false};
        unsigned char *staged = NULL;
        TRY(queue_copy(range, &staged));
        TRY(queue_wait_for(buffer->device, buffer->last_use));
        memcpy(data + done, staged, (size_t)range.bytes);
    }
    return VKE_OK;
}

vke_status buffer_write(struct buffer *buffer, int64_t offset, const void *data, int64_t bytes)
{
    struct device *device = buffer->device;
    unsigned char *mapped = buffer->slab->allocation.mapped;
    pthread_mutex_lock(&device->lock);
    vke_status status = queue_poll(device);
    // Staging more than a batch holds would wait for the device anyway, and copy twice.
    bool is_direct =
        mapped && (buffer->last_use <= device->completed || bytes > BATCH_STAGING_BYTES);
    if (status == VKE_OK)
        status = is_direct ? queue_yield_until(device, buffer->last_use)
                           : write_staged(buffer, offset, data, bytes);
    pthread_mutex_unlock(&device->lock);
    if (status == VKE_OK && is_direct && bytes > 0)
        memcpy(mapped + buffer->offset + offset, data, (size_t)bytes);
    return status;
}

vke_status buffer_read(struct buffer *buffer, int64_t offset, void *data, int64_t bytes)
{
    struct device *device = buffer->device;
    const unsigned char *mapped = buffer->slab->allocation.mapped;
    pthread_mutex_lock(&device->lock);
    vke_status status = mapped ? queue_yield_until(device, buffer->last_use)
                               : read_staged(buffer, offset, data, bytes);
    pthread_mutex_unlock(&device->lock);
    if (status == VKE_OK && mapped && bytes > 0)
        memcpy(data, mapped + buffer->offset + offset, (size_t)bytes);
    return status;
}

void *buffer_map(struct buffer *buffer)
{
    struct device *device = buffer->device;
    unsigned char *mapped = buffer->slab->allocation.mapped;
    pthread_mutex_lock(&device->lock);
    bool is_idle = queue_poll(device) == VKE_OK && buffer->last_use <= device->completed;
    pthread_mutex_unlock(&device->lock);
    return mapped && is_idle ? mapped + buffer->offset : NULL;
}
