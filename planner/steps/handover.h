// The temporaries between the parts of a step that is taken apart.
#pragma once

#include "shaders/step.h"

// One of them, with its stride along each axis of that step.
struct handover {
    struct step_tensor tensor;
    int64_t strides[STEP_MAX_AXES];
};

// Gives a tensor dense strides along the axes that any of `tensors` moves along, and 0 along the
// others. The `slow` axes come last, and otherwise the folded ones first. Returns how many elements
// it has.
int64_t lay_out_like(const struct step *step, unsigned tensors, uint64_t slow, int64_t *strides);

// Makes it a tensor of a part.
void handover_place(struct step *step, int slot, const struct handover *handover);
// Makes a node of the part read it, as a further input.
void handover_read(struct step *step, struct node *node, const struct handover *handover);
