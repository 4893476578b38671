// What a fused graph costs in work and memory, from labels alone: it may be far too large to run.
#include "planner/graph/building.h"
#include "planner/graph/unfoldings.h"

#include <math.h>

double value_size(const struct graph *graph, const struct value *value)
{
    double size = labels_size(value->labels, graph->problem->extents);
    for (int index = 0; index < value->unfoldings.count; index++)
        size /= line_of(graph->problem, value->unfoldings.each[index]).repeats;
    return value->unfoldings.count > 0 ? round(size) : size;
}

double value_work(const struct graph *graph, int index)
{
    const struct value *value = &graph->values[index];
    bool is_used = index == graph->root || value->last_reader > index;
    if (!is_used || (value->node.kind != NODE_REDUCTION && !value->is_join))
        return 0;
    return value_size(graph, value) * value_folds_each(graph, value);
}

double value_folds_each(const struct graph *graph, const struct value *value)
{
    return labels_size(value->node.folded, graph->problem->extents) /
           labels_size(value->onto, graph->problem->extents);
}

// `size` is along some of the value's labels, among them any that it has blocks of.
static double held_of(const struct graph *graph, const struct value *value, double size)
{
    const struct block *block = value->block;
    return block ? size / (double)graph->problem->extents[block->label] * (double)block->rows
                 : size;
}

double value_bytes(const struct graph *graph, const struct value *value)
{
    return held_of(graph, value, value_size(graph, value)) * type_facts[value->node.type].bytes;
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

double value_least_bytes(const struct graph *graph, const struct value *value,
                         const bool *stays_whole)
{
    return held_of(graph, value, labels_least_size(graph->problem, value->labels, stays_whole)) *
           type_facts[value->node.type].bytes;
}

vke_status graph_memory(const struct graph *graph, const bool *stays_whole,
                        struct stored_memory *memory)
{
    double *freed = NULL, alive = 0; // bytes, after each value's step
    TRY(ARENA_NEW(graph->arena, freed, graph->root + 1));
    *memory = (struct stored_memory){0};
    for (int index = 0; index <= graph->root; index++) {
        const struct value *value = &graph->values[index];
        if (!value->is_stored)
            continue;
        double bytes = value->node.kind == NODE_RESULT ? 0
                       : stays_whole ? value_least_bytes(graph, value, stays_whole)
                                     : value_bytes(graph, value);
        memory->largest = fmax(memory->largest, bytes);
        memory->live = fmax(memory->live, alive + bytes);
        alive += bytes - freed[index];
        freed[value->last_reader] += bytes;
    }
    return VKE_OK;
}

// A step that neither folds nor joins counts once for each element that it writes.
static void count_step(struct graph *graph, struct value *output)
{
    double size = value_size(graph, output);
    output->step_work = fmax(output->step_work, size) * fmax(output->sweep_count, 1);
    graph->multiply_adds += output->step_work;
    graph->largest_intermediate = fmax(graph->largest_intermediate, held_of(graph, output, size));
    graph->step_count++;
}

vke_status graph_measure(struct graph *graph)
{
    for (int index = 0; index <= graph->root; index++) {
        struct value *value = &graph->values[index];
        int step = value_has_step(graph, index) ? index : value->last_reader;
        struct value *host = graph->values[step].is_stored ? &graph->values[step] : &graph->result;
        host->step_work += value_work(graph, index);
        if (value->is_stored)
            count_step(graph, value);
    }
    count_step(graph, &graph->result);
    return graph_memory(graph, NULL, &graph->memory);
}
