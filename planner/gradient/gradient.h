// In: a problem that asks for gradients. Out: a graph, not yet fused, that has the backward pass
// behind the forward one and a result for each gradient.
//
//   lower --> ties.c --> backward.c --> graph/recompute.c
//
// The backward pass of a network retraces its order, so it needs no search of its own.
#pragma once

#include "planner/graph/building.h"

// Takes the place of graph_lower().
vke_status graph_lower_with_gradients(struct graph *graph);

// ties.c: has each maximum and minimum count the elements that tie for it. It renumbers the values,
// and gives the logarithm of the root's count.
vke_status graph_count_ties(struct graph *graph, int *log_ties);

// backward.c: appends the gradients of value `forward`, or zeros if that is -1.
vke_status graph_add_gradients(struct graph *graph, int forward);
