#include "planner/graph/remaking.h"

vke_status remaking_start(struct graph *graph, struct remaking *remaking)
{
    *remaking = (struct remaking){graph, graph->values, graph->count};
    graph->values = NULL;
    graph->count = 0;
    return ARENA_NEW(graph->arena, remaking->moved, remaking->old_count);
}

vke_status remaking_copy(struct remaking *remaking, int index)
{
    struct graph *graph = remaking->graph;
    struct value copy = remaking->old[index];
    for (int place = 0; place < copy.node.argument_count; place++)
        copy.node.arguments[place] = remaking->moved[copy.node.arguments[place]];
    TRY(ARENA_GROW(graph->arena, graph->values, graph->count));
    graph->values[remaking->moved[index] = graph->count++] = copy;
    return VKE_OK;
}
