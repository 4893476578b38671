#include "planner/graph/building.h"

vke_status graph_build(struct graph *graph)
{
    const struct problem *problem = graph->problem;
    for (int index = 0; index < problem->result.axis_count; index++)
        if (problem->extents[problem->result.axes[index].label] == 0)
            return VKE_OK;
    TRY(graph_lower(graph));
    TRY(graph_fuse(graph));
    return graph_measure(graph);
}
