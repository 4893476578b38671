#include "planner/gradient/moves.h"

#include "planner/graph/ordering.h"

// As in PyTorch, that is the latest element so far that reaches the extreme, or is NaN.
static vke_status find_latest_extreme(struct graph *graph, const struct link *link, int label,
                                      int *origin)
{
    int reaches = link->arguments[0], is_nan = 0;
    TRY(graph_call(graph, FUNCTION_ISNAN, graph->values[reaches].node.type, link->arguments,
                   &is_nan));
    TRY(graph_combine(graph, FUNCTION_EQUAL, link->value, &reaches));
    TRY(graph_combine(graph, FUNCTION_ADD, is_nan, &reaches));
    TRY(graph_cast(graph, TYPE_I32, &reaches));
    TRY(graph_own_positions(graph, label, origin));
    TRY(graph_cast(graph, TYPE_I32, origin));
    TRY(graph_combine(graph, FUNCTION_MULTIPLY, reaches, origin));
    return graph_order(graph, REDUCTION_CUMMAX, label, label, 0, origin);
}

// For each element of the link's value, its position along the folded label in the argument.
static vke_status find_origin(struct graph *graph, const struct link *link, int label, int *origin)
{
    const struct reduction *row = &reductions[graph->values[link->fold].node.reduction];
    if (row->order == ORDER_SCAN)
        return find_latest_extreme(graph, link, label, origin);
    if (row->form == FORM_RANKED)
        return graph_call(graph, FUNCTION_POSITION_OF, TYPE_POSITION,
                          (int[NODE_MAX_ARGUMENTS]){link->fold}, origin);
    int positions = 0;
    *origin = link->arguments[0];
    TRY(graph_own_positions(graph, label, &positions));
    return graph_order(graph, REDUCTION_ARGSORT, label, label, positions, origin);
}

vke_status link_move_back(struct graph *graph, const struct link *link, int *cotangent)
{
    const struct value fold = graph->values[link->fold];
    int origin = 0;
    TRY(find_origin(graph, link, fold.node.folded.labels[0], &origin));
    return graph_scatter_along(graph, fold.onto, fold.node.folded, origin, cotangent);
}
