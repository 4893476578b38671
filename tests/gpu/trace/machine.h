// Runs a routine for whole workgroups, with all their lanes in step, and counts its accesses.
#pragma once

#include "tests/gpu/trace/traffic.h"

struct traced_launch {
    const void *parameters; // with the tensors' addresses as traffic.h has them
    size_t parameter_bytes;
    int64_t workgroups;
    unsigned long_indices; // bits: the tensors that hold positions of two words
};

// Adds to `traffic` that of some workgroups, which are the same each time: all of a few, and else
// as many as are cheap to run. The routine must have been pruned.
vke_status machine_sample(const struct routine *routine, const struct traced_launch *launch,
                          struct traffic *traffic, int *sampled);
