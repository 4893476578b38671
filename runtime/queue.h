// Queueing dispatches. They are submitted in batches and behave as if run one after another.
//
// What a shader sees:
//   set 0, binding 0   the parameter block, as a uniform buffer
//   set 1, binding N   the slab that holds binding N, as a buffer of RGBA32UI texels
//   set 1, binding 8   the range of binding 0, as a storage buffer
//   push constant      the index of the dispatch's first workgroup
#pragma once

#include "runtime/memory.h"
#include "runtime/pipeline.h"

enum { DISPATCH_MAX_BINDINGS = 8, DISPATCH_MAX_PARAMETER_BYTES = 8192 };
enum { DISPATCH_RESULT_VIEW = DISPATCH_MAX_BINDINGS, DISPATCH_VIEWS }; // in set 1

// The bytes that a dispatch may touch. Barriers are derived from these ranges.
struct binding {
    struct buffer *buffer; // null for a slot without memory
    int64_t offset;        // a multiple of BINDING_ALIGNMENT
    int64_t bytes;
    bool is_written;
};

// The parameter block starts with one of these for each binding. The queue fills in those that
// have a buffer.
struct binding_address {
    uint64_t address;
    uint32_t texel; // the same place, counted in the slab's texels
    uint32_t unused;
};

struct dispatch {
    struct pipeline *pipeline;
    const void *parameters;
    size_t parameter_bytes;
    struct binding bindings[DISPATCH_MAX_BINDINGS];
    int binding_count;
    uint32_t first_workgroup, workgroups;
    double cost; // estimated nanoseconds
    // If there is one, the device reads its first 32 bits when the dispatch is due. They are 1 to
    // run it, or 0 to skip it.
    struct buffer *condition;
};

// Copies what it needs. Blocks only while the device is a few submits behind.
// On failure nothing was queued, and earlier work is still queued.
vke_status queue_dispatch(struct device *device, const struct dispatch *dispatch);
// Submits what is queued and waits for all of it.
vke_status queue_wait(struct device *device);

// From now on, each dispatch that this thread queues adds its time on the device to `*nanoseconds`.
// Call it again to go on into another total. A pipeline's first dispatch may include the driver's
// compiling. VKE_ERROR_UNSUPPORTED if the device has no timestamps.
vke_status queue_start_timing(struct device *device, double *nanoseconds);
// Waits, after which the totals are complete and may be read. Must follow a start even if queueing
// failed: whatever it returns, no pointer to a total is kept.
vke_status queue_stop_timing(struct device *device);
