// What ordering.c has beyond building.h, for a backward pass. All replace `*value`.
#pragma once

#include "planner/graph/building.h"

// Folds it into the same cells as the scatter `like` does.
vke_status graph_scatter_like(struct graph *graph, enum reduction_id reduction,
                              const struct value *like, int *value);
// Sums it along the label `folded`. An element goes to `position` along the label `onto`, and keeps
// its place along all others.
vke_status graph_scatter_along(struct graph *graph, struct label_set folded, struct label_set onto,
                               int position, int *value);
// The position along a label within the slice, which is where its results go.
vke_status graph_own_positions(struct graph *graph, int label, int *value);
