#include "planner/gradient/gradient.h"

vke_status graph_build(struct graph *graph)
{
    bool has_elements = false;
    for (int result = 0; result < graph->problem->result_count; result++)
        has_elements |= problem_result_size(graph->problem, result) > 0;
    if (!has_elements)
        return VKE_OK;
    TRY(graph->problem->gradient_of ? graph_lower_with_gradients(graph) : graph_lower(graph));
    TRY(graph_fuse(graph));
    return graph_measure(graph);
}
