// A stored value that no slicing makes small is held one block of a label at a time. The steps that
// write or read it then run together for each block, which is a sweep. A step that folds the label
// has its total only once the sweep has ended. Whatever needs both that total and the blocks takes
// a further sweep, in which the same launches give the same bits again.
//
// A step is named by its stored value here, and that of the result by the number after the root.
#pragma once

#include "planner/graph/graph.h"

struct reading {
    int count, stored[STEP_MAX_TENSORS];
    bool has_window;
};

static inline bool graph_has_step(const struct graph *graph, int step)
{
    return step > graph->root || graph->values[step].is_stored;
}

static inline const struct value *graph_written_by(const struct graph *graph, int step)
{
    return step > graph->root ? &graph->result : &graph->values[step];
}

// sweeps.c: what a value is computed from, were it a step.
struct reading graph_reading_of(const struct graph *graph, int value);
// Gives what each step reads.
vke_status graph_find_readings(const struct graph *graph, struct reading **readings);
// Fills in the graph's order of steps, if any value has a block.
vke_status graph_order_sweeps(struct graph *graph);

// blocks.c: gives blocks to the large values of a merged graph, as its `blocking` asks.
vke_status graph_choose_blocks(struct graph *graph);
