// Adds the values of a derivative's expression to a graph.
#pragma once

#include "planner/gradient/derivatives.h"
#include "planner/graph/building.h"

enum { EXPRESSION_MAX_FOLDS = 4 };

struct bindings {
    int given[GIVEN_COUNT];
    struct value
        fold; // whose labels, and whose cells if it is a scatter, an expression's folds take
    enum value_type real; // the type of numbers
    struct made_fold {
        const struct expression *expression;
        int value;
    } made[EXPRESSION_MAX_FOLDS];
    int made_count;
};

vke_status expression_add(struct graph *graph, const struct expression *expression,
                          struct bindings *bindings, int *value);
// As graph_call(), but it finds the type, and promotes real arguments beside a complex one.
vke_status expression_call(struct graph *graph, enum function_id function,
                           const int given[NODE_MAX_ARGUMENTS], int *value);
