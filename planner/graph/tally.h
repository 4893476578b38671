// What a value's step would have to hold, with the graph as merge.c has it so far.
#pragma once

#include "planner/graph/graph.h"

struct tallier {
    const struct graph *graph;
    int *visits, visit; // for each value, the last walk through a region that met it
};

// A slot of the step, and as bits the regions that read through it.
struct slot {
    int value;
    unsigned regions;
};

struct tally {
    struct landmarks landmarks;
    unsigned passes; // bits: the regions that share their slots
    int nodes, constants;
    int input_count; // stops at one more than a step takes
    struct slot inputs[STEP_MAX_TENSORS];
    unsigned inner_regions[STEP_MAX_INNER]; // bits: those that read each inner fold's value
};

// Has only the landmarks if those are too many.
struct tally tally_step(struct tallier *tallier, int step);
// Whether it fits whole, and at every stage of being taken apart.
bool step_fits(struct tallier *tallier, int step);
