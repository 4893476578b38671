// Lays out scratch memory while launches are planned in order, reusing what is no longer needed.
// It comes in blocks, as one allocation may not be able to hold it all.
#pragma once

#include "planner/launches/launches.h"

struct scratch {
    struct schedule *schedule;
    struct arena *arena;
    int64_t max_block_bytes;
    struct scratch_range *taken; // ordered by block and offset
    int taken_count, most_taken;
};

// Finds room for a temporary, and says where that is.
vke_status scratch_take(struct scratch *scratch, struct temporary temporary,
                        struct step_tensor *place);
void scratch_give_back(struct scratch *scratch, struct step_tensor place);
// A tensor that is temporary N + 1 has `places[N]`, whose storage is 0 while it has no room. These
// do nothing where that is so already.
vke_status scratch_give_place(struct scratch *scratch, struct step_tensor tensor,
                              struct step_tensor *places);
void scratch_free_place(struct scratch *scratch, struct step_tensor *place);
// Moves each of the step's tensors that is temporary N + 1 to `places[N]`.
void scratch_resolve(struct step *step, const struct step_tensor *places);
