// Binding a schedule's launches to memory, and queueing them in dispatches of bounded size.
#pragma once

#include "einsum/program.h"

// Where a storage starts.
struct place {
    struct buffer *buffer;
    int64_t offset; // a multiple of BINDING_ALIGNMENT
};

// One run of a program. But for the first two, the fields may be zero.
struct run {
    const struct program *program;
    struct device *device;
    const vke_tensor *condition; // an i32 of its own storage: nothing runs if the device finds it 0
    struct progress progress;
    double cost, cost_queued, cost_reported;
    double *nanoseconds; // for each timed step; any further steps add to the last
    int timed_steps;
    const bool *is_due; // for each step of the slice in hand, or null if all are
    // It failed for want of scratch memory, and has overwritten no operand. So it can start again.
    bool lacked_scratch;
};

// Passes on the status of allocating scratch memory.
static inline vke_status run_note_scratch(struct run *run, vke_status status)
{
    run->lacked_scratch = status == VKE_ERROR_MEMORY;
    return status;
}

// `shift` counts elements from the tensor's first.
struct place place_of(const vke_tensor *tensor, int64_t shift);
// Queues one of the schedules. `places` has those of the results and the operands, by storage.
// `first_positions` has what each of the problem's positions starts at, or is null if they all
// start at 0.
vke_status dispatch_schedule(struct run *run, int variant, const struct place *places,
                             const int64_t *first_positions);
// Queues a program that is not sliced.
vke_status dispatch_whole(struct run *run, vke_tensor *const operands[],
                          vke_tensor *const results[]);
