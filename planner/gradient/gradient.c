#include "planner/gradient/gradient.h"

// Leaves the formula's value as the root, in the type that it is computed in.
static vke_status lower_forward(struct graph *graph)
{
    const struct problem *whole = graph->problem;
    struct problem forward = *whole;
    struct problem_tensor unrounded = whole->results[0];
    unrounded.dtype = (vke_dtype)formula_root(&whole->formula)->type;
    forward.operand_count -= whole->has_cotangent;
    forward.result_count = 1;
    forward.results = &unrounded;
    graph->problem = &forward;
    vke_status status = graph_lower(graph);
    graph->problem = whole;
    return status;
}

vke_status graph_lower_with_gradients(struct graph *graph)
{
    if (problem_result_size(graph->problem, 0) == 0)
        return graph_add_gradients(graph, -1);
    TRY(lower_forward(graph));
    int log_ties = 0;
    TRY(graph_count_ties(graph, &log_ties));
    // The values that it lists have been renumbered.
    TRY(ARENA_NEW(graph->arena, graph->tensor_values,
                  graph->problem->operand_count + graph->problem->positions_count));
    int forward = graph->root;
    graph->root = 0;
    TRY(graph_add_result(graph, 0, forward));
    if (graph->problem->gives_ties)
        TRY(graph_add_result(graph, graph->problem->result_count - 1, log_ties));
    return graph_add_gradients(graph, forward);
}
