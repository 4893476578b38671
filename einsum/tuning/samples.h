// The elements that tuning computes with, and judging the results. Both happen on the host, so that
// no kernel is its own judge.
#pragma once

#include "runtime/dtype.h"

// Draws from -2, -1, 1 and 2, whose sums are exact in any order.
void samples_fill(vke_dtype dtype, int64_t count, uint64_t seed, void *elements);
// Whether two results differ by no more than rounding, relative to the largest finite element.
bool samples_agree(vke_dtype dtype, int64_t count, const void *found, const void *expected);
