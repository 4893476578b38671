// The step that stores an unfolded value; see graph/unfoldings.h.
#pragma once

#include "planner/steps/steps.h"

// Has it go through each position once. The result is still to be placed.
void unfolded_shorten(const struct graph *graph, const struct value *value,
                      struct listed_step *listed);
// Replaces the placement that the step writes by the one through which others read the value.
vke_status unfolded_place(const struct graph *graph, struct value *value);
