// A pass that makes a graph anew, from the values that it had.
#pragma once

#include "planner/graph/graph.h"

struct remaking {
    struct graph *graph;
    const struct value *old;
    int old_count;
    int *moved; // for each old value, the new one that stands for it
};

// Empties the graph.
vke_status remaking_start(struct graph *graph, struct remaking *remaking);
// Appends an old value as it was, on the values that stand for its arguments.
vke_status remaking_copy(struct remaking *remaking, int index);
