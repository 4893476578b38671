// The layout of a tensor whose axes are all short, as those of lattices and circuits are. A kernel
// is only fast on it where several axes lie side by side in both its input and its output, and so
// merge. So a tensor's fastest axes, its tail, pass from step to step unchanged, until one of them
// is about to be folded. The labels that will last the longest then take their place.
#pragma once

#include "planner/graph/graph.h"

// Whether the stored value is such a tensor. It has at most STEP_MAX_AXES labels.
bool tails_apply(const struct graph *graph, const struct value *value);
// Lists the axes of the step that writes it, from the fastest. `partner` is an input of its
// narrowest reader that has its place already, or null.
void tails_order(const struct graph *graph, const struct step *step, const struct value *value,
                 const struct value *partner, int *order);
// Sorts a list of axes stably, by a key for each axis.
void order_sort_by(const int64_t *keys, int rank, int *order);
