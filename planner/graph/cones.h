// What fuse.c knows of each value.
#pragma once

#include "planner/graph/graph.h"

enum {
    // A value is stored rather than computed this many times over, where it takes more instructions
    // than a store and a load cost.
    REPEATS_WORTH_STORING = 4,
    WEIGHT_WORTH_STORING = 16,
};

enum { UNUSED = -1, SEVERAL = -2, MAX_LEAVES = STEP_MAX_TENSORS - 1 };

// What a step would have to hold to compute a value. `nodes` and `constants` may be overestimates.
struct cone {
    int leaves[NODE_MAX_ARGUMENTS * MAX_LEAVES], leaf_count;
    int nodes, constants, weight;
    double largest_leaf;
    bool looks_up; // for each of its elements
    bool has_data; // a leaf that is not positions
    bool has_mask; // a comparison of positions
    bool has_heavy_function;
};

struct notes {
    int users;
    // The stored value in whose finish this one is computed, or the fold in whose body it is.
    int host;
    bool is_in_body;
    bool is_compared;  // a mask is made of it
    bool ends_in_fold; // it could be the finish of a fold that nothing else uses
    bool has_fold;     // as a host: its finish has taken a fold
    double repeats;    // the most elements that any step which computes it goes through
    struct cone cone;
};

// The distinct arguments, so that a square counts its base once.
int distinct_arguments(const struct value *value, int arguments[NODE_MAX_ARGUMENTS]);
bool cone_fits_step(const struct cone *cone);
// That of a stored value or an operand is one leaf.
struct cone cone_as_argument(const struct graph *graph, const struct notes *notes, int index);
bool compares_positions(const struct value *value, const struct cone *cone);
// From the cones that the notes have of its arguments.
struct cone cone_measure(const struct graph *graph, const struct notes *notes, int index);
