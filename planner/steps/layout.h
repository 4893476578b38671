// The order of a new tensor's axes in memory.
#pragma once

#include "planner/graph/graph.h"

// Bits: the batches of a product of matrices, if it reads both along other axes. Heads that lie
// within each token are such, and among its result's fastest axes they would scatter every tile.
uint64_t find_slow_batches(const struct step *step);
// Fills in strides for the first `rank` axes of the step that writes it, in the order that suits
// that step, and returns how many elements it has. If it holds a `value` of the graph, the labels
// that its reader folds are gathered into one block, ordered as in the reader's other input, so
// that they merge into a single axis there.
int64_t layout_dense(const struct step *step, int rank, const struct graph *graph,
                     const struct value *value, int64_t *strides);
