// Networks for the tests of the search, and a cost function of their own.
#pragma once

#include "planner/order/order.h"
#include "tests/support/tensors.h"

struct built {
    struct arena arena;
    struct network network;
    struct label_set *terms;
    int64_t *extents;
    bool *is_kept;
    struct pair *pairs;
    double widest; // the most elements that a step gives
};

// The terms have no labels yet.
void start_network(struct built *built, int terms, int labels, int64_t extent);
void give_label(struct built *built, int term, int label);
// A square lattice, listed row by row.
void build_grid(struct built *built, int side, int64_t extent);
// Of the pairs. Also checks that they use each term once, and sets `widest`.
double cost_of(struct built *built);
