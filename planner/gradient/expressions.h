// Adds the values of a derivative's expression to a graph.
#pragma once

#include "planner/gradient/derivatives.h"
#include "planner/graph/building.h"

struct bindings {
    int given[GIVEN_COUNT];
    struct label_set folded;
    enum value_type real; // the type of numbers
};

vke_status expression_add(struct graph *graph, const struct expression *expression,
                          const struct bindings *bindings, int *value);
// As graph_call(), but it finds the type, and promotes real arguments beside a complex one.
vke_status expression_call(struct graph *graph, enum function_id function,
                           const int given[NODE_MAX_ARGUMENTS], int *value);
