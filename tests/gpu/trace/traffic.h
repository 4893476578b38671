// What memory makes of a warp's requests: the sectors that it moves, and the turns that shared
// memory's banks take.
#pragma once

#include "shaders/step.h"
#include "tests/gpu/trace/routine.h"

enum {
    WARP = 32, // lanes in a request; a subgroup of 64 makes two
    SECTOR_BYTES = 32,
    WIDTHS = 5,               // 1 to 16 bytes
    TENSOR_ADDRESS_BITS = 40, // tensor N is taken to lie at (N + 1) << this
};

// The loads or the stores of one tensor. A load in which several lanes all read one address is a
// broadcast, and counts only as that.
struct tensor_traffic {
    int64_t requests, broadcasts, sectors, used_bytes;
    int64_t lane_bytes; // which counts twice what two lanes both read
    int64_t bytes_by_width[WIDTHS];
};

// A request is served in phases of 128 bytes. A phase takes as many turns as any one of the 32
// banks has different words in it, and so one if there is no conflict.
struct shared_traffic {
    int64_t phases, turns;
    int64_t bytes_by_width[WIDTHS];
};

// Each has the loads first, and then the stores.
struct traffic {
    struct tensor_traffic tensors[STEP_MAX_TENSORS][2];
    struct shared_traffic shared[2];
};

// `active` has a bit for each of the warp's addresses that counts.
vke_status traffic_add_warp(struct traffic *traffic, struct access access,
                            const uint64_t addresses[WARP], uint32_t active);
// A cooperative matrix is moved as NVIDIA's ldmatrix does it: 16 bytes of eight lines in a phase.
vke_status traffic_add_matrix(struct traffic *traffic, struct access access, uint64_t address,
                              uint64_t stride);
// In bytes: the width that moves the most.
int commonest_width(const int64_t bytes_by_width[WIDTHS]);
