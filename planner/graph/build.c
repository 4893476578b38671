#include "planner/gradient/gradient.h"
#include "planner/graph/unfoldings.h"

vke_status graph_build(struct graph *graph)
{
    bool has_elements = false;
    for (int result = 0; result < graph->problem->result_count; result++)
        has_elements |= problem_result_size(graph->problem, result) > 0;
    if (!has_elements)
        return VKE_OK;
    const struct problem *problem = graph->problem;
    TRY(ARENA_NEW(graph->arena, graph->tensor_values,
                  problem->operand_count + problem->positions_count));
    TRY(graph->problem->gradient_of       ? graph_lower_with_gradients(graph)
        : graph->problem->strips_exponent ? graph_lower_stripped(graph)
                                          : graph_lower(graph));
    if (problem->bracket_count > 0)
        TRY(graph_gather_late(graph));
    TRY(graph_write_equations(graph));
    if (problem->stays_whole)
        TRY(graph_recompute(graph));
    graph_find_unfoldings(graph);
    TRY(graph_fuse(graph));
    if (problem->strips_exponent)
        graph_lay_out_for_products(graph);
    return graph_measure(graph);
}
