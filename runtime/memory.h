// Device memory, pooled and carved from slabs.
#pragma once

#include "runtime/device.h"

enum {
    BUFFER_ALIGNMENT = 256,
    // Kernels load whole runs and discard what lies beyond a row, so this many bytes after the end
    // of every buffer can be read.
    BUFFER_SLACK = 4096,
};

struct buffer;

// The contents are undefined.
vke_status buffer_create(struct device *device, int64_t bytes, struct buffer **buffer);
// Queued work may still be using the buffer: whatever reuses its memory is ordered after that work.
// Does nothing for null.
void buffer_destroy(struct buffer *buffer);

// Ordered after the work queued so far. `data` is the caller's again on return.
vke_status buffer_write(struct buffer *buffer, int64_t offset, const void *data, int64_t bytes);
// Waits for the queued work that uses the buffer.
vke_status buffer_read(struct buffer *buffer, int64_t offset, void *data, int64_t bytes);

// Waits for queued work, then returns all unused slabs to the driver.
vke_status device_trim(struct device *device);
