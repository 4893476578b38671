// Adds up the gradients of slices. Under max, min and logsumexp each slice has a weight, which is
// known only at the end, so the sums so far are scaled down as further slices arrive.
#pragma once

#include "einsum/dispatch.h"

struct gradient_sums {
    const struct run *run;
    const struct slicing *slicing;
    vke_tensor *const *results;
    vke_tensor **each; // by result: its tensor, or one like it in a wider dtype
    // Of one element, or null where slices have no weights: the extreme so far, the logarithm of
    // the weight of all that reach it, and that of how much more the slice in hand weighs.
    vke_tensor *extreme, *log_weight, *lead;
};

// `sums` is zeroed, and must be ended even if this fails.
vke_status gradient_sums_start(struct arena *arena, struct run *run, vke_tensor *const results[],
                               struct gradient_sums *sums);
// Makes room for a slice, given its value and the tiles of its other results.
vke_status gradient_sums_weigh(const struct gradient_sums *sums, vke_tensor *value,
                               vke_tensor *const tiles[]);
// `part` is a view of one of the sums.
vke_status gradient_sums_add(const struct gradient_sums *sums, vke_tensor *tile, vke_tensor *part);
// Passes a status on. Unless that is a failure, it first rounds the sums into the results.
vke_status gradient_sums_end(struct gradient_sums *sums, vke_status status);
