#include "planner/gradient/expressions.h"

#include "planner/graph/ordering.h"
#include "planner/graph/tables.h"

static enum value_type type_of(const struct graph *graph, int value)
{
    return graph->values[value].node.type;
}

static bool is_one(const struct graph *graph, int value)
{
    const struct node *node = &graph->values[value].node;
    return node->kind == NODE_CONSTANT && node->number.real == 1;
}

// The last argument is a number even where the first is a fold's state, except for a mean.
static enum value_type find_type(const struct graph *graph, enum function_id function,
                                 const int arguments[])
{
    enum value_type type = type_of(graph, arguments[functions[function].arity - 1]);
    if (function == FUNCTION_MEAN_OF)
        return type == TYPE_MOMENTS_F64 ? TYPE_F64 : TYPE_F32;
    for (int place = function == FUNCTION_WHERE; place < functions[function].arity; place++)
        if (type_is_complex(type_of(graph, arguments[place])))
            type = type_of(graph, arguments[place]);
    if (function == FUNCTION_PAIR)
        return type == TYPE_F64 ? TYPE_C128 : TYPE_C64;
    return functions[function].makes_real ? type_real(type) : type;
}

vke_status expression_call(struct graph *graph, enum function_id function,
                           const int given[NODE_MAX_ARGUMENTS], int *value)
{
    int arguments[NODE_MAX_ARGUMENTS] = {given[0], given[1], given[2]};
    enum value_type type = find_type(graph, function, arguments), first = type_of(graph, given[0]);
    if (function == FUNCTION_MULTIPLY && is_one(graph, given[0])) {
        *value = given[1];
        return graph_cast(graph, type, value);
    }
    if (function == FUNCTION_CONJ && (!type_is_complex(type) || is_one(graph, given[0]))) {
        *value = given[0];
        return VKE_OK;
    }
    if (function == FUNCTION_WHERE && type_is_complex(first))
        TRY(graph_call(graph, FUNCTION_TRUTH, type_real(first), given, &arguments[0]));
    for (int place = function == FUNCTION_WHERE;
         type_is_complex(type) && function != FUNCTION_PAIR && place < functions[function].arity;
         place++)
        TRY(graph_cast(graph, type, &arguments[place]));
    return graph_call(graph, function, type, arguments, value);
}

// A window is read where its labels say, so a step that has one cannot be turned around.
static vke_status scan_back(struct graph *graph, enum reduction_id reduction, int label, int *value)
{
    bool keeps_apart = graph->problem->bracket_count > 0;
    if (keeps_apart) {
        TRY(graph_repeat(graph, (struct label_set){0}, value));
        graph->values[*value].is_stored = true;
    }
    TRY(graph_order(graph, reduction, label, label, 0, value));
    const struct node *node = &graph->values[*value].node;
    graph->values[node->kind == NODE_REDUCTION ? *value : node->arguments[0]].is_reversed = true;
    graph->values[*value].is_stored = keeps_apart;
    return VKE_OK;
}

// Each element of a scatter sees what its own cell came to.
static vke_status add_fold(struct graph *graph, const struct expression *expression,
                           const struct value *like, int *value)
{
    struct label_set folded = like->node.folded;
    if (expression->kind == EXPRESSION_BACK)
        return scan_back(graph, expression->reduction, folded.labels[0], value);
    if (like->order == ORDER_SCAN)
        return graph_order(graph, expression->reduction, folded.labels[0], folded.labels[0], 0,
                           value);
    if (like->order == ORDER_NONE)
        return graph_reduce(graph, expression->reduction, folded, 0, value);
    TRY(graph_scatter_like(graph, expression->reduction, like, value));
    return graph_look_up(graph, like->onto, like->node.arguments[1], value);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the expressions in derivatives.c
vke_status expression_add(struct graph *graph, const struct expression *expression,
                          struct bindings *bindings, int *value)
{
    for (int index = 0; index < bindings->made_count; index++) {
        if (bindings->made[index].expression == expression) {
            *value = bindings->made[index].value;
            return VKE_OK;
        }
    }
    int arguments[NODE_MAX_ARGUMENTS] = {0};
    const struct expression *parts[NODE_MAX_ARGUMENTS] = {expression->first, expression->second,
                                                          expression->third};
    for (int place = 0; place < NODE_MAX_ARGUMENTS && parts[place]; place++)
        TRY(expression_add(graph, parts[place], bindings, &arguments[place]));
    switch (expression->kind) {
    case EXPRESSION_NUMBER:
        return graph_constant(graph, bindings->real, expression->number, value);
    case EXPRESSION_GIVEN:
        *value = bindings->given[expression->given];
        return VKE_OK;
    case EXPRESSION_CALL:
        return expression_call(graph, expression->function, arguments, value);
    default:
        *value = arguments[0];
        TRY(add_fold(graph, expression, &bindings->fold, value));
        if (bindings->made_count < EXPRESSION_MAX_FOLDS)
            bindings->made[bindings->made_count++] = (struct made_fold){expression, *value};
        return VKE_OK;
    }
}
