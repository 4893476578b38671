// What slices need not compute again. A value depends only on the sliced labels that reach it, so
// it can be kept in a table, with an entry for each piece of some of those: the ones that count
// fastest. An entry is computed when a step needs it and finds it left over from other pieces.
//
// Sets of sliced labels are bits, in the order of the slicing.
#pragma once

#include "planner/slicing/slicing.h"
#include "planner/steps/steps.h"

struct table {
    uint64_t reach, tabled;
    int64_t entries, entry_bytes; // no entries: the value is not kept
    int step;                     // that computes it
};

// What is kept of one graph.
struct keeping {
    const struct slicing *slicing;
    const struct graph *graph;
    double counts[SLICING_MAX_LABELS]; // of each sliced label's pieces in the variant
    struct table *tables;              // for each value
    uint64_t *demands;                 // for each: it is needed once for each piece of these labels
    double multiply_adds;              // of all slices of the variant
    double kept_bytes, live_bytes;     // of the tables, and the most of the other values at once
};

// The same for a schedule. Table N is the Nth storage after the results and the operands.
struct reuse {
    struct table *tables;
    int count;
    double *runs;         // of each step, over all slices of the variant
    double multiply_adds; // likewise, of all steps
};

// Sorts the sliced labels so that little has to be computed again. `graph` is of a full slice.
vke_status reuse_nest(const struct graph *graph, struct slicing *slicing);
// Keeps what saves the most work, so that all stored values take at most `room` bytes if they do
// without tables. The outcome lives in the graph's arena.
vke_status reuse_choose(const struct slicing *slicing, const struct graph *graph, int variant,
                        double room, double max_table_bytes, struct keeping *keeping);
// Has the graph's steps write and read the tables, in the place of temporaries.
vke_status reuse_apply(struct arena *arena, const struct keeping *keeping, struct step_list *steps,
                       struct reuse *reuse);

// The sliced labels that a tensor varies along.
uint64_t slicing_reach(const struct slicing *slicing, const struct problem_tensor *tensor);
