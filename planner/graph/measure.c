// What a fused graph costs in work and memory, from labels alone: it may be far too large to run.
#include "planner/graph/building.h"

#include <math.h>

double value_work(const struct graph *graph, int index)
{
    const struct value *value = &graph->values[index];
    bool is_used = index == graph->root || value->last_reader > index;
    if (!is_used || (value->node.kind != NODE_REDUCTION && !value->is_join))
        return 0;
    return labels_size(value->labels, graph->problem->extents) * value_folds_each(graph, value);
}

double value_folds_each(const struct graph *graph, const struct value *value)
{
    return labels_size(value->node.folded, graph->problem->extents) /
           labels_size(value->onto, graph->problem->extents);
}

double value_bytes(const struct graph *graph, const struct value *value)
{
    return labels_size(value->labels, graph->problem->extents) * type_facts[value->node.type].bytes;
}

double labels_least_size(const struct problem *problem, struct label_set labels,
                         const bool *stays_whole)
{
    double size = 1;
    for (int index = 0; index < labels.count; index++)
        if (stays_whole[labels.labels[index]])
            size *= (double)problem->extents[labels.labels[index]];
    return size;
}

double graph_least_largest_bytes(const struct graph *graph, const bool *stays_whole)
{
    double largest = 0;
    for (const struct value *value = graph->values; value < graph->values + graph->root; value++)
        if (value->is_stored && value->node.kind != NODE_RESULT)
            largest = fmax(largest, labels_least_size(graph->problem, value->labels, stays_whole) *
                                        type_facts[value->node.type].bytes);
    return largest;
}

// A step that neither folds nor joins counts once for each element that it writes.
static void count_step(struct graph *graph, struct value *output)
{
    double size = labels_size(output->labels, graph->problem->extents);
    output->step_work = fmax(output->step_work, size);
    graph->multiply_adds += output->step_work;
    graph->largest_intermediate = fmax(graph->largest_intermediate, size);
    graph->step_count++;
}

vke_status graph_measure(struct graph *graph)
{
    double *freed = NULL, alive = 0; // bytes, after each value's step
    TRY(ARENA_NEW(graph->arena, freed, graph->root + 1));
    for (int index = 0; index <= graph->root; index++) {
        struct value *value = &graph->values[index];
        int step = value_has_step(graph, index) ? index : value->last_reader;
        struct value *host = graph->values[step].is_stored ? &graph->values[step] : &graph->result;
        host->step_work += value_work(graph, index);
        if (!value->is_stored)
            continue;
        count_step(graph, value);
        double bytes = value->node.kind == NODE_RESULT ? 0 : value_bytes(graph, value);
        graph->largest_bytes = fmax(graph->largest_bytes, bytes);
        graph->live_bytes = fmax(graph->live_bytes, alive + bytes);
        alive += bytes - freed[index];
        freed[value->last_reader] += bytes;
    }
    count_step(graph, &graph->result);
    return VKE_OK;
}
