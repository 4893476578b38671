// Lays out scratch memory while launches are planned in order, reusing what is no longer needed.
// It comes in blocks, as one allocation may not be able to hold it all.
#pragma once

#include "planner/plan.h"

struct scratch {
    struct plan *plan;
    struct arena *arena;
    int64_t max_block_bytes;
    struct scratch_range *taken; // ordered by block and offset
    int taken_count, most_taken;
};

// Sets the tensor's storage and offset to room for `elements` of its type.
vke_status scratch_take(struct scratch *scratch, int64_t elements, struct step_tensor *tensor);
// Takes a tensor as scratch_take() left it.
void scratch_give_back(struct scratch *scratch, struct step_tensor tensor);
// What so many bytes take up, in scratch memory or as a buffer of their own.
double scratch_rounded(double bytes);
