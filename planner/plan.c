#include "planner/schedule.h"

#define MAX_MULTIPLY_ADDS 1e16

static vke_status check_work(const struct graph *graph)
{
    double work = 0;
    for (int index = 0; index <= graph->root; index++) {
        const struct value *value = &graph->values[index];
        if (value->node.kind == NODE_REDUCTION)
            work += labels_size(value->labels, graph->problem->extents) *
                    labels_size(value->node.folded, graph->problem->extents);
    }
    if (work > MAX_MULTIPLY_ADDS)
        return fail(VKE_ERROR_LIMIT, "this would take %.3g multiply-adds, beyond the limit of %.3g",
                    work, MAX_MULTIPLY_ADDS);
    return VKE_OK;
}

static vke_status build(struct graph *graph, const struct capabilities *capabilities,
                        struct plan *plan)
{
    const struct problem *problem = graph->problem;
    for (int index = 0; index < problem->result.axis_count; index++)
        if (problem->extents[problem->result.axes[index].label] == 0)
            return VKE_OK;

    TRY(graph_lower(graph));
    TRY(check_work(graph));
    TRY(graph_fuse(graph));
    struct scheduler scheduler = {
        plan, capabilities, graph->options,
        .scratch = {plan, graph->arena, capabilities->max_allocation_bytes}};
    TRY(ARENA_NEW(graph->arena, scheduler.arrangement, 1));
    return schedule_graph(&scheduler, graph);
}

vke_status plan_create(const struct problem *problem, const struct capabilities *capabilities,
                       const struct plan_options *options, struct plan *plan)
{
    *plan = (struct plan){.operand_count = problem->operand_count};
    struct arena arena = {0};
    struct graph graph = {&arena, problem, options};
    vke_status status = build(&graph, capabilities, plan);
    arena_free(&arena);
    return status;
}

void plan_free(struct plan *plan)
{
    arena_free(&plan->arena);
    arena_free(&plan->source_arena);
}
