// A fold over pairs runs at a product's speed only if its term is a product, whose factors are each
// made once. This says other terms so, where their magnitudes leave the value as it was:
//
//   x / y             x * (1 / y)
//   where(m, x, 0)    m * x
//   exp(x + y)        exp(x) * exp(y), in exponentials.c
//   x and y           x * y
//   x or y            x >= not y
//
// What larger or smaller magnitudes stand in the way of is counted in the graph's `forgone`.
#include "planner/graph/pairs.h"

#include <math.h>

enum { MASKING_WEIGHT = 3 };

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

// NOLINTBEGIN(misc-no-recursion): may_be_factored() bounds the formula's length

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
        return multiply_factors(graph, other, true, value);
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
    double size = size_of_node(lowering, index);
    bool holds = stays_finite(lowering, shown, index) &&
                 has_narrow_factors(lowering->graph, mask, size) &&
                 has_narrow_factors(lowering->graph, chosen, size);
    if (!magnitudes_allow(lowering, holds, index, MASKING_WEIGHT, 0))
        return VKE_OK;
    *value = mask;
    return multiply_factors(lowering->graph, chosen, true, value);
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
        return multiply_factors(graph, other, !node->is_one_term, value);
    }
    if (node->function == FUNCTION_MULTIPLY) {
        TRY(lower_summand(lowering, last, &other));
    } else if (is_narrow_in(size_of_value(graph, other), size_of_node(lowering, index)) &&
               magnitudes_allow(lowering, has_reciprocal(lowering, node), index,
                                division->weight - 1, division->correcting_weight)) {
        TRY(graph_reciprocal(graph, &other));
        graph->values[other].is_scaled = true;
    } else {
        return graph_combine(graph, FUNCTION_DIVIDE, other, value);
    }
    // One number leaves the sum as it would leave a network.
    bool is_loose = !node->is_one_term && *value != other &&
                    (size_of_value(graph, other) == 1 ||
                     magnitudes_allow(lowering, stays_finite(lowering, index, index), index, 1, 0));
    return multiply_factors(graph, other, is_loose, value);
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
    return magnitudes_allow(lowering, is_plain, element, functions[FUNCTION_ADD_SQUARES].weight, 0)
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
