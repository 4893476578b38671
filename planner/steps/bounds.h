// Interval arithmetic over a step's formulas. Positions and constants are known beforehand, and the
// magnitudes that some tensors come with.
#pragma once

#include "planner/intervals.h"
#include "shaders/step.h"

// Fills in the bounds of each node of a region, over all of the step. `inner` has those of the
// inner folds' values.
void bound_region(const struct step *step, const struct formula *region, const struct bounds *inner,
                  struct bounds *bounds);

// Of what the step writes, or 0 if that is not known.
double bound_magnitude(const struct step *step);

// Whether a tensor holds positions that move by no more than its `travel`.
static inline bool tensor_has_known_positions(const struct step_tensor *tensor)
{
    return !tensor_has_memory(tensor) && tensor->drift == 0;
}
