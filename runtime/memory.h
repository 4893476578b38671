// Device memory, pooled and carved from slabs.
#pragma once

#include "runtime/device.h"

struct buffer;

// The contents are undefined.
vke_status buffer_create(struct device *device, int64_t bytes, struct buffer **buffer);

// Tells the owner of borrowed memory that the device is done with it. It may be called on any
// thread that uses the device, with the device locked, and so must not use the device itself.
struct on_release {
    void (*function)(void *context); // may be null
    void *context;
};

// What buffer_import() needs of an address, or 0 if the device cannot import host memory.
int64_t buffer_import_alignment(const struct device *device);
// A buffer over `bytes` of host memory, without a copy. The memory may be read-only if nothing
// writes to the buffer. It must be readable for `bytes + BUFFER_SLACK`, rounded up to the alignment
// (pages beyond a file's end are not: map the file over an anonymous mapping of that size).
// `on_release` is called once the buffer is destroyed and the work that uses it is done, and not at
// all if this fails. VKE_ERROR_UNSUPPORTED means that the device or driver cannot take this memory.
vke_status buffer_import(struct device *device, const void *address, int64_t bytes,
                         struct on_release on_release, struct buffer **buffer);

// Queued work may still be using the buffer: whatever reuses its memory is ordered after that work.
// Does nothing for null.
void buffer_destroy(struct buffer *buffer);

// Where the device sees it. Buffers of the caller's may overlap others.
uint64_t buffer_address(const struct buffer *buffer);

// Ordered after the work queued so far. `data` is the caller's again on return.
vke_status buffer_write(struct buffer *buffer, int64_t offset, const void *data, int64_t bytes);
// Waits for the queued work that uses the buffer.
vke_status buffer_read(struct buffer *buffer, int64_t offset, void *data, int64_t bytes);

// The buffer's first byte, if the host can see it and no queued work uses it; else null. The host
// may read and write there until work on the buffer is queued.
void *buffer_map(struct buffer *buffer);

// What buffers could still be given now: the driver's budget less all that counts against it but
// our unused pool, and at most the heap less our buffers. An estimate, which other programs change
// from call to call. It asks the driver, in 0.1 ms on lavapipe, and never waits for the device.
int64_t device_available_bytes(struct device *device);

// Waits for queued work, then returns all unused slabs to the driver.
vke_status device_trim(struct device *device);
