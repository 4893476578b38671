// Whether a listed scatter goes into bins rather than through a sort, and into how many copies.
#pragma once

#include "shaders/kernels/kernel.h"

// Returns false, and leaves the parts empty, if it had better be sorted. A `wanted` kernel for
// either way decides.
bool choose_bins(const struct capabilities *capabilities, const struct step *step,
                 const struct kernel *wanted, struct step_parts *parts);
