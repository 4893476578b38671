// What the files that run a program share.
#pragma once

#include "einsum/program.h"

// Where one of a plan's storages starts.
struct place {
    struct buffer *buffer;
    int64_t offset; // a multiple of BINDING_ALIGNMENT
};

struct run {
    const struct program *program;
    struct device *device;
    const struct run_options *options;
    struct place *places; // for each storage
    double cost, cost_queued, cost_reported;
    double *nanoseconds; // for each timed step, or null
    int timed_steps;
};

// `shift` counts elements from the tensor's first.
struct place place_of(const vke_tensor *tensor, int64_t shift);
// Queues one of the plans. The places of the result and the operands are set.
vke_status run_plan(struct run *run, int variant);

// run_slices.c: what no slice of the range reaches is filled with the neutral element.
vke_status run_slices(struct run *run, vke_tensor *const operands[], vke_tensor *result,
                      int64_t first, int64_t count);
