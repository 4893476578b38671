// Interval arithmetic over a step's formulas. Positions and constants are known beforehand, and the
// magnitudes that some tensors come with.
#pragma once

#include "shaders/step.h"

// A node's value is between these, and not NaN, at every element of the step.
struct bounds {
    bool is_known;
    double low, high;
};

// Fills in the bounds of each node of a region. `inner` has those of the inner folds' values.
void bound_region(const struct step *step, const struct formula *region, const struct bounds *inner,
                  struct bounds *bounds);

// Of what the step writes, or 0 if that is not known.
double bound_magnitude(const struct step *step);

// Whether a tensor holds positions that move by no more than its `travel`.
static inline bool tensor_has_known_positions(const struct step_tensor *tensor)
{
    return !tensor_has_memory(tensor) && tensor->drift == 0;
}

static inline bool bounds_are_one_value(struct bounds bounds)
{
    return bounds.is_known && bounds.low == bounds.high;
}

// Which argument a `where` takes throughout, by its place, or 0 if that is not known.
static inline int bounds_choice(struct bounds test)
{
    if (!test.is_known)
        return 0;
    return test.low > 0 || test.high < 0 ? 1 : test.low == test.high ? 2 : 0;
}
