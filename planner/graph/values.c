#include "planner/graph/building.h"

vke_status graph_place(const struct graph *graph, const struct labelled_axis *axes, int axis_count,
                       struct step_tensor tensor, struct value *placed)
{
    int *labels = NULL, count = 0;
    int64_t *strides = NULL;
    TRY(ARENA_NEW(graph->arena, labels, axis_count));
    TRY(ARENA_NEW(graph->arena, strides, axis_count));
    for (int index = 0; index < axis_count; index++)
        if (axis_varies(axes[index]) && graph->problem->extents[axes[index].label] != 1)
            labels[count++] = axes[index].label;
    placed->labels = labels_from(labels, count);
    for (int index = 0; index < axis_count; index++) {
        int place = labels_find(placed->labels, axes[index].label);
        // Only a tensor too large to exist, whose strides mean nothing, can overflow here.
        if (place >= 0 &&
            __builtin_add_overflow(strides[place], axes[index].stride, &strides[place]))
            strides[place] = INT64_MAX;
    }
    placed->placement = (struct placement){tensor, strides};
    return VKE_OK;
}

vke_status graph_add(struct graph *graph, struct value added, int *value)
{
    TRY(watch_check(graph->watch));
    for (int place = 0; place < added.node.argument_count; place++)
        TRY(labels_union(graph->arena, added.labels,
                         graph->values[added.node.arguments[place]].labels, &added.labels));
    if (added.labels.count > VALUE_MAX_LABELS)
        return fail_too_many_labels();
    TRY(labels_without(graph->arena, added.labels, added.node.folded, &added.labels));
    TRY(ARENA_GROW(graph->arena, graph->values, graph->count));
    graph->values[graph->count] = added;
    *value = graph->count++;
    return VKE_OK;
}

vke_status graph_number(struct graph *graph, enum value_type type, struct number number, int *value)
{
    struct node node = {.kind = NODE_CONSTANT, .type = type, .number = number};
    return graph_add(graph, (struct value){.node = node}, value);
}

vke_status graph_constant(struct graph *graph, enum value_type type, double number, int *value)
{
    return graph_number(graph, type, number_in_type(number, type), value);
}

vke_status graph_whole(struct graph *graph, enum value_type type, int64_t whole, int *value)
{
    return graph_number(graph, type, (struct number){(double)whole, whole, true}, value);
}

vke_status graph_call(struct graph *graph, enum function_id function, enum value_type type,
                      const int arguments[], int *value)
{
    struct node node = {.kind = NODE_FUNCTION, .type = type, .function = function};
    for (; node.argument_count < functions[function].arity; node.argument_count++)
        node.arguments[node.argument_count] = arguments[node.argument_count];
    return graph_add(graph, (struct value){.node = node}, value);
}

static enum value_type type_of(const struct graph *graph, int value)
{
    return graph->values[value].node.type;
}

vke_status graph_cast(struct graph *graph, enum value_type type, int *value)
{
    if (type_of(graph, *value) == type_facts[type].loaded)
        return VKE_OK;
    return graph_call(graph, FUNCTION_CAST, type, (int[NODE_MAX_ARGUMENTS]){*value}, value);
}

vke_status graph_combine(struct graph *graph, enum function_id function, int other, int *value)
{
    enum value_type type = type_of(graph, type_is_complex(type_of(graph, other)) ? other : *value);
    TRY(graph_cast(graph, type, value));
    TRY(graph_cast(graph, type, &other));
    return graph_call(graph, function, type, (int[NODE_MAX_ARGUMENTS]){*value, other}, value);
}

vke_status graph_combine_whole(struct graph *graph, enum function_id function, int64_t whole,
                               int *value)
{
    int other = 0;
    TRY(graph_whole(graph, type_of(graph, *value), whole, &other));
    return graph_combine(graph, function, other, value);
}

vke_status graph_drop_unit_labels(const struct graph *graph, struct label_set *set)
{
    int *labels = NULL, count = 0;
    TRY(ARENA_NEW(graph->arena, labels, set->count));
    for (int index = 0; index < set->count; index++)
        if (graph->problem->extents[set->labels[index]] != 1)
            labels[count++] = set->labels[index];
    *set = (struct label_set){labels, count};
    return VKE_OK;
}
