// In: a graph. Out: a list of steps, one for each stored value and one for the result, which pass
// their values in temporaries. No device is known here, so a step may be too large for any.
// split.h turns a step into smaller ones.
#pragma once

#include "planner/graph/graph.h"
#include "planner/steps/windows.h"
#include "runtime/text.h"
#include "shaders/parts.h"

struct listed_step {
    struct step step;
    const int *labels; // of each axis, and then of each depth
    double multiply_adds;
    bool overwrites_input; // that another invocation may still have to read
    bool writes_blocks;    // its result has room for one block, and does not move with it
    int window_count;
    struct window *windows; // of the inputs whose strides and offsets are not yet true ones
};

// Step N writes temporary N + 1 or a result, as the last always does.
struct step_list {
    struct listed_step *each;
    int count;
    int operand_count; // with the further results, whose storages follow theirs
    struct temporary *temporaries;
    struct step_order order;
    int *last_readers; // for each temporary: the place in that order
    double multiply_adds, largest_intermediate;
};

// The list lives in the arena. Notes in the graph where its stored values lie.
vke_status steps_from_graph(struct arena *arena, struct graph *graph, struct step_list *list);

// Refuses a step that has too many axes to be launched.
vke_status listed_check_axes(const struct listed_step *listed);

// What the user calls label N: a character, or with `words` a word, which may be null.
struct label_names {
    struct label_set characters;
    const char *const *words;
    int word_count;
};

// print.c: appends a step as a spec, for reading. Labels without a name get letters, afresh in each
// step.
void step_print(const struct listed_step *listed, struct label_names names, struct text *text);
