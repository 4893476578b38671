// Running a range of slices; see planner/slicing/slicing.h.
#pragma once

#include "einsum/dispatch.h"

// What no slice of the range reaches is filled with the neutral element.
vke_status run_slices(struct run *run, vke_tensor *const operands[], vke_tensor *const results[],
                      int64_t first, int64_t count);
