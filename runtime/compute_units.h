#pragma once

#include "runtime/vulkan_state.h"

// For `compute_units` in the candidate's capabilities, whose kind and vendor are known.
int count_compute_units(const struct candidate *candidate);
