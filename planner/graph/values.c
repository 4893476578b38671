#include "planner/graph/building.h"

#include <math.h>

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

// What a short formula of numbers comes to, if each part of it is a small multiple of a half, which
// any device computes exactly. NaN for any other value.
// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it
static double exact_number(const struct graph *graph, int value, int depth)
{
    enum { SMALL = 256 };
    const struct node *node = &graph->values[value].node;
    double number = node->kind == NODE_CONSTANT ? node->number.real : NAN;
    if (node->kind == NODE_FUNCTION && depth > 0) {
        double first = exact_number(graph, node->arguments[0], depth - 1),
               last = exact_number(graph, node->arguments[node->argument_count - 1], depth - 1);
        number = node->function == FUNCTION_NEGATE     ? -first
                 : node->function == FUNCTION_SUBTRACT ? first - last
                 : node->function == FUNCTION_DIVIDE   ? first / last
                                                       : NAN;
    }
    return fabs(number) <= SMALL && fmod(number, 0.5) == 0 ? number : NAN;
}

// The slot of a power with this exponent, as in x^0.5, x^(-3/2) and their derivatives.
static int odd_halves_in(const struct graph *graph, int exponent)
{
    enum { DEEPEST = 3, MOST_HALVES = 7 };
    double halves = 2 * exact_number(graph, exponent, DEEPEST);
    return fabs(halves) <= MOST_HALVES && fmod(halves, 2) != 0 ? (int)halves : 0;
}

static bool is_plain_base(const struct node *base)
{
    float number = base->kind == NODE_CONSTANT ? (float)base->number.real : 0;
    return isnormal(number) && number > 0 && number != 1;
}

vke_status graph_call(struct graph *graph, enum function_id function, enum value_type type,
                      const int arguments[], int *value)
{
    struct node node = {.kind = NODE_FUNCTION, .type = type, .function = function};
    for (; node.argument_count < functions[function].arity; node.argument_count++)
        node.arguments[node.argument_count] = arguments[node.argument_count];
    if (function == FUNCTION_POWER)
        node.slot = is_plain_base(&graph->values[arguments[0]].node)
                        ? SLOT_OF_PLAIN_BASE
                        : odd_halves_in(graph, arguments[1]);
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
