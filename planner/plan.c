#include "planner/schedule.h"

// With more, compiling could take longer than running.
enum { FEW_STEPS = 8 };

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

vke_status graph_schedule(struct graph *graph, const struct capabilities *capabilities,
                          bool is_sketch, struct plan *plan)
{
    *plan = (struct plan){.operand_count = graph->problem->operand_count,
                          .multiply_adds = graph->multiply_adds,
                          .largest_intermediate = graph->largest_intermediate};
    if (graph->step_count == 0)
        return VKE_OK;
    struct scheduler scheduler = {
        plan,
        capabilities,
        graph->options,
        .scratch = {plan, graph->arena, capabilities->max_allocation_bytes},
        .is_sketch = is_sketch,
        .is_thrifty = graph->step_count > FEW_STEPS};
    TRY(ARENA_NEW(graph->arena, scheduler.arrangement, 1));
    TRY(ARENA_NEW(&plan->arena, plan->steps, graph->step_count));
    return schedule_graph(&scheduler, graph);
}

vke_status plan_create(const struct problem *problem, const struct capabilities *capabilities,
                       const struct plan_options *options, struct plan *plan)
{
    *plan = (struct plan){0};
    struct arena arena = {0};
    struct orders orders = options->orders;
    struct graph graph = {&arena, problem, options, .orders = &orders, .order_arena = &arena};
    vke_status status = graph_build(&graph);
    if (status == VKE_OK)
        status = graph_schedule(&graph, capabilities, false, plan);
    arena_free(&arena);
    return status;
}

void plan_free(struct plan *plan)
{
    arena_free(&plan->arena);
    arena_free(&plan->source_arena);
}
