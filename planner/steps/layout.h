// The order of a new tensor's axes in memory. Both functions fill in dense strides for the first
// axes of the step that writes it, and return how many elements it has.
#pragma once

#include "planner/graph/graph.h"

// What suits that step.
int64_t layout_for_writer(const struct step *step, int rank, int64_t *strides);
// The same, but the labels that the value's reader folds are gathered into one block, ordered as in
// the reader's other input, so that they merge into a single axis there.
int64_t layout_for_reader(const struct graph *graph, const struct value *value,
                          const struct step *step, int64_t *strides);
