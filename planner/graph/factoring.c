// A fold over pairs runs at a product's speed only if its term is a product, whose factors are each
// made once. This says other terms so, where their magnitudes leave the value as it was:
//
//   x / y             x * (1 / y)
//   where(m, x, 0)    m * x
//   exp(x + y)        exp(x) * exp(y)
//   x and y           x * y
//   x or y            x >= not y
//
// What larger or smaller magnitudes stand in the way of is counted in the graph's `forgone`.
#include "planner/graph/lowering.h"

#include <math.h>

enum {
    MOST_NODES = 256, // a longer formula is left as it is, which bounds the recursion here
    LEAST_ELEMENTS = 1 << 16,
    LEAST_REUSE = 4, // of each element that a term is made of
    MASKING_WEIGHT = 3,
};

static const struct value *value_at(const struct lowering *lowering, int value)
{
    return &lowering->graph->values[value];
}

static double size_of(const struct lowering *lowering, int value)
{
    return labels_size(value_at(lowering, value)->labels, lowering->problem->extents);
}

static double size_of_node(const struct lowering *lowering, int index)
{
    return size_of(lowering, lowered_of(lowering, index)->value);
}

static bool is_elementwise(const struct lowering *lowering, const struct node *node)
{
    return (node->kind == NODE_FUNCTION || node->kind == NODE_WHOLE_POWER) &&
           !is_trivial(lowering, node);
}

void note_source(struct lowering *lowering, int index)
{
    const struct node *node = &lowering->nodes[index];
    double *size = &lowering->lowered[index].source_size;
    *size = is_elementwise(lowering, node) ? 1 : size_of_node(lowering, index);
    for (int place = 0; is_elementwise(lowering, node) && place < node->argument_count; place++)
        *size = fmax(*size, lowered_of(lowering, node->arguments[place])->source_size);
}

// Whether the node is real, large, and far larger than what it is made of.
static bool is_over_pairs(const struct lowering *lowering, int index)
{
    const struct problem *problem = lowering->problem;
    double least = fmax(LEAST_REUSE * lowered_of(lowering, index)->source_size, LEAST_ELEMENTS);
    // The derivatives of these forms differ where the values do not, as that of a root at 0 does.
    // A stripped exponent takes numbers far beyond any range that is known here.
    return !problem->gradient_of && !problem->strips_exponent &&
           problem->formula.count <= MOST_NODES && type_is_real(lowering->nodes[index].type) &&
           size_of_node(lowering, index) >= least;
}

static vke_status know_magnitudes(struct lowering *lowering)
{
    struct graph *graph = lowering->graph;
    return lowering->magnitudes ? VKE_OK
                                : find_magnitudes(graph->arena, lowering->problem,
                                                  graph->moderation, &lowering->magnitudes);
}

// Returns `holds`. If that is false, the node takes so many more instructions for each element.
static bool allows(struct lowering *lowering, bool holds, int index, int weight, int correcting)
{
    double size = holds ? 0 : size_of_node(lowering, index);
    lowering->graph->forgone.instructions += size * weight;
    lowering->graph->forgone.correcting += size * correcting;
    return holds;
}

// Whether a node's factors may be multiplied in any order, and summed as often as `whole` has
// elements.
static bool is_finite(const struct lowering *lowering, int index, int whole)
{
    const struct magnitudes *own = &lowering->magnitudes[index];
    return isfinite(bounds_magnitude(own->bounds)) &&
           own->most * size_of_node(lowering, whole) <= normal_limit(lowering->nodes[index].type);
}

// A divisor may pass the limit, and so count as infinite, only where the quotient is near the least
// numbers anyway.
static bool has_reciprocal(const struct lowering *lowering, const struct node *quotient)
{
    const struct magnitudes *x = &lowering->magnitudes[quotient->arguments[0]],
                            *y = &lowering->magnitudes[quotient->arguments[1]];
    double limit = normal_limit(quotient->type);
    return y->least >= 1 / limit && (y->most <= limit || x->most <= cbrt(limit));
}

static bool is_zero(const struct lowering *lowering, int index)
{
    return lowering->magnitudes[index].most == 0;
}

// Replaces `*value` by its product with `other`. A network may take that apart if it `is_loose`.
static vke_status multiply(struct graph *graph, int other, bool is_loose, int *value)
{
    TRY(graph_combine(graph, FUNCTION_MULTIPLY, other, value));
    graph->values[*value].is_loose_product = is_loose;
    return VKE_OK;
}

// NOLINTBEGIN(misc-no-recursion): bounded by MOST_NODES

// The most elements that one of the factors has. `depth` bounds the search.
static double widest_factor(const struct lowering *lowering, int value, int depth)
{
    const struct value *own = value_at(lowering, value);
    return !own->is_loose_product || depth == 0
               ? size_of(lowering, value)
               : fmax(widest_factor(lowering, own->node.arguments[0], depth - 1),
                      widest_factor(lowering, own->node.arguments[1], depth - 1));
}

// Of two values whose product is as large as the node.
static bool are_narrow(const struct lowering *lowering, int index, int one, int other)
{
    double widest = fmax(widest_factor(lowering, one, MOST_LOOSE_FACTORS),
                         widest_factor(lowering, other, MOST_LOOSE_FACTORS));
    return LEAST_REUSE * widest <= size_of_node(lowering, index);
}

// 1 where the node is not 0, or where it is, and else 0.
static vke_status make_truth(struct lowering *lowering, int index, bool is_negated,
                             enum value_type type, int *value)
{
    const struct node *node = &lowering->nodes[index];
    struct graph *graph = lowering->graph;
    *value = lowered_of(lowering, index)->value;
    if (!is_negated && node->kind == NODE_FUNCTION && function_gives_truth(node->function))
        TRY(lower_summand(lowering, index, value));
    else
        TRY(graph_combine_whole(graph, is_negated ? FUNCTION_EQUAL : FUNCTION_NOT_EQUAL, 0, value));
    return graph_cast(graph, type, value);
}

static vke_status factor_logic(struct lowering *lowering, int index, int *value)
{
    const struct node *node = &lowering->nodes[index];
    struct graph *graph = lowering->graph;
    int other = 0;
    TRY(make_truth(lowering, node->arguments[0], false, node->type, value));
    TRY(make_truth(lowering, node->arguments[1], node->function == FUNCTION_OR, node->type,
                   &other));
    if (node->function == FUNCTION_AND)
        return multiply(graph, other, true, value);
    graph->values[*value].is_factor = graph->values[other].is_factor = true;
    return graph_combine(graph, FUNCTION_GREATER_EQUAL, other, value);
}

static vke_status factor_choice(struct lowering *lowering, int index, int *value)
{
    const struct node *node = &lowering->nodes[index];
    bool is_negated = is_zero(lowering, node->arguments[1]);
    int shown = node->arguments[1 + is_negated], mask = 0, chosen = 0;
    if (!is_negated && !is_zero(lowering, node->arguments[2]))
        return VKE_OK;
    TRY(make_truth(lowering, node->arguments[0], is_negated, node->type, &mask));
    TRY(lower_summand(lowering, shown, &chosen));
    // Factors may be narrow only under a bound. Wide ones count alike under all, and so ask for
    // none.
    bool holds = is_finite(lowering, shown, index) && are_narrow(lowering, index, mask, chosen);
    if (!allows(lowering, holds, index, MASKING_WEIGHT, 0))
        return VKE_OK;
    *value = mask;
    return multiply(lowering->graph, chosen, true, value);
}

static vke_status factor_exponential(struct lowering *lowering, int index, int *value)
{
    const struct node *node = &lowering->nodes[index], *sum = &lowering->nodes[node->arguments[0]];
    struct graph *graph = lowering->graph;
    if (sum->kind != NODE_FUNCTION ||
        (sum->function != FUNCTION_ADD && sum->function != FUNCTION_SUBTRACT))
        return VKE_OK;
    int parts[2][NODE_MAX_ARGUMENTS] = {{lowered_of(lowering, sum->arguments[0])->value},
                                        {lowered_of(lowering, sum->arguments[1])->value}};
    if (!are_narrow(lowering, index, *parts[0], *parts[1]) ||
        !allows(lowering, is_finite(lowering, index, index), index, functions[FUNCTION_EXP].weight,
                0))
        return VKE_OK;
    if (sum->function == FUNCTION_SUBTRACT)
        TRY(graph_call(graph, FUNCTION_NEGATE, node->type, parts[1], parts[1]));
    TRY(graph_call(graph, FUNCTION_EXP, node->type, parts[0], value));
    TRY(graph_call(graph, FUNCTION_EXP, node->type, parts[1], parts[1]));
    return multiply(graph, *parts[1], true, value);
}

// Of a product, a negation or a quotient.
static vke_status factor_product(struct lowering *lowering, int index, int *value)
{
    const struct node *node = &lowering->nodes[index];
    const struct function *division = &functions[FUNCTION_DIVIDE];
    struct graph *graph = lowering->graph;
    int last = node->arguments[node->argument_count - 1], other = lowered_of(lowering, last)->value;
    TRY(lower_summand(lowering, node->arguments[0], value));
    if (node->function == FUNCTION_NEGATE) {
        TRY(graph_constant(graph, node->type, -1, &other));
        return multiply(graph, other, !node->is_one_term, value);
    }
    if (node->function == FUNCTION_MULTIPLY) {
        TRY(lower_summand(lowering, last, &other));
    } else if (LEAST_REUSE * size_of(lowering, other) <= size_of_node(lowering, index) &&
               allows(lowering, has_reciprocal(lowering, node), index, division->weight - 1,
                      division->correcting_weight)) {
        TRY(graph_reciprocal(graph, &other));
        graph->values[other].is_scaled = true;
    } else {
        return graph_combine(graph, FUNCTION_DIVIDE, other, value);
    }
    bool is_loose = !node->is_one_term && *value != other &&
                    allows(lowering, is_finite(lowering, index, index), index, 1, 0);
    return multiply(graph, other, is_loose, value);
}

// Only through functions that pass a relative error on as it is.
static vke_status factor_anew(struct lowering *lowering, int index, int *value)
{
    const struct node *node = &lowering->nodes[index];
    if (node->kind == NODE_WHOLE_POWER && node->number.whole == 2) {
        TRY(lower_summand(lowering, node->arguments[0], value));
        return graph_whole_power(lowering->graph, 2, value);
    }
    switch (node->kind == NODE_FUNCTION ? node->function : FUNCTION_NONE) {
    case FUNCTION_MULTIPLY:
    case FUNCTION_NEGATE:
    case FUNCTION_DIVIDE:
        return factor_product(lowering, index, value);
    case FUNCTION_WHERE:
        return factor_choice(lowering, index, value);
    case FUNCTION_EXP:
        return factor_exponential(lowering, index, value);
    case FUNCTION_AND:
    case FUNCTION_OR:
        return factor_logic(lowering, index, value);
    case FUNCTION_ABS:
        TRY(lower_summand(lowering, node->arguments[0], value));
        return graph_call(lowering->graph, FUNCTION_ABS, node->type,
                          (int[NODE_MAX_ARGUMENTS]){*value}, value);
    default:
        return VKE_OK;
    }
}

static bool has_real_arguments(const struct lowering *lowering, const struct node *node)
{
    for (int place = 0; place < node->argument_count; place++)
        if (type_is_complex(lowering->nodes[node->arguments[place]].type))
            return false;
    return true;
}

vke_status lower_summand(struct lowering *lowering, int index, int *value)
{
    struct lowered *own = lowered_of(lowering, index);
    *value = own->factored > 0 ? own->factored : own->value;
    if (own->factored > 0 || !is_over_pairs(lowering, index) ||
        !has_real_arguments(lowering, &lowering->nodes[index]))
        return VKE_OK;
    TRY(know_magnitudes(lowering));
    TRY(factor_anew(lowering, index, value));
    own->factored = *value;
    return VKE_OK;
}
// NOLINTEND(misc-no-recursion)

// A norm rescales at each element, so that no square overflows or vanishes.
static vke_status lower_norm(struct lowering *lowering, int element, struct label_set folded,
                             int *value)
{
    const struct magnitudes *own = &lowering->magnitudes[element];
    double limit = normal_limit(lowering->nodes[element].type);
    bool is_plain =
        own->least * own->least >= 1 / limit &&
        own->most * own->most * labels_size(folded, lowering->problem->extents) <= limit;
    TRY(lower_summand(lowering, element, value));
    return allows(lowering, is_plain, element, functions[FUNCTION_ADD_SQUARES].weight, 0)
               ? graph_plain_norm(lowering->graph, folded, value)
               : graph_reduce(lowering->graph, REDUCTION_NORM, folded, 0, value);
}

vke_status lower_through_sum(struct lowering *lowering, const struct node *node,
                             struct label_set folded, int *value)
{
    struct graph *graph = lowering->graph;
    int element = node->arguments[0];
    const struct node *body = &lowering->nodes[element];
    enum function_id function = body->kind == NODE_FUNCTION ? body->function : FUNCTION_NONE;
    *value = -1;
    if (folded.count == 0 || !is_over_pairs(lowering, element))
        return VKE_OK;
    TRY(know_magnitudes(lowering));
    if (node->reduction == REDUCTION_NORM)
        return lower_norm(lowering, element, folded, value);
    if (node->reduction == REDUCTION_PROD && function == FUNCTION_EXP) {
        TRY(lower_summand(lowering, body->arguments[0], value));
        TRY(graph_sum_loosely(graph, value, 1, folded, value));
        return graph_call(graph, FUNCTION_EXP, node->type, (int[NODE_MAX_ARGUMENTS]){*value},
                          value);
    }
    if (node->reduction != REDUCTION_ANY || function != FUNCTION_AND)
        return VKE_OK;
    TRY(lower_summand(lowering, element, value));
    TRY(graph_sum_loosely(graph, value, 1, folded, value));
    return graph_combine_whole(graph, FUNCTION_NOT_EQUAL, 0, value);
}
