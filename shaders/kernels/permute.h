// What the permute kernels share.
#pragma once

#include "shaders/kernels/arrange.h"

// Finds the inputs that run fastest along another axis than the output, and the largest of them.
unsigned crossing_inputs(const struct step *step, int *largest);
// Moves a tensor's fastest axes, of those not yet taken, into a group until it has `size` elements.
void take_fastest_axes(const struct step *step, int tensor, int64_t size, uint64_t *taken,
                       struct group *group);
