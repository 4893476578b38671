// A window repeats the elements of its operand, and so does any function of it, or fold over other
// labels. Such a value is stored once for each position, and read through strides that overlap.
#pragma once

#include "planner/graph/graph.h"

// Sets each value's `unfoldings`.
void graph_find_unfoldings(struct graph *graph);

// One of a bracket's labels can stand for all: that whose factor divides the others'.
struct line {
    struct labelled_axis factor;
    int64_t first, extent; // in steps of that factor, from where all labels are 0
    double repeats;        // of each position, on average; 0 if there is no such label
};

struct line line_of(const struct problem *problem, const struct bracket *bracket);
