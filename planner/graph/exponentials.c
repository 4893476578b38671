// The exponential of a sum over pairs, as the product of those of its addends, where none of them
// can leave the range:
//
//   exp((x - y) / 2)        exp(x / 2) * exp(-y / 2)
//   logsumexp(x + y)        log(sum(exp(x) * exp(y)))
#include "planner/graph/pairs.h"

#include <math.h>

// People turn to logarithms because their numbers are extreme, so a check of those is taken to pass
// only this often.
#define MODERATE_SHARE 0.25

// A negation, or a product or quotient with a power of two, that stands above an addend.
struct scaling {
    const struct scaling *above;
    enum function_id function;
    int number;
};

struct raising {
    struct graph *graph;
    double size;     // of the whole term
    int spare_count; // how many more factors it may get
};

static vke_status apply(struct graph *graph, enum function_id function, int other, int *value)
{
    return graph_call(graph, function, graph->values[*value].node.type,
                      (int[NODE_MAX_ARGUMENTS]){*value, other}, value);
}

static bool is_signed_power_of_two(const struct graph *graph, int value)
{
    const struct node *node = &graph->values[value].node;
    if (node->kind == NODE_FUNCTION && node->function == FUNCTION_NEGATE)
        node = &graph->values[node->arguments[0]].node;
    return node->kind == NODE_CONSTANT && fabs(frexp(node->number.real, &(int){0})) == 0.5;
}

// The place of the argument that a node scales exactly, or -1. Any other number would round each
// addend before they cancel.
static int find_scaled(const struct graph *graph, const struct node *node)
{
    bool is_product = node->function == FUNCTION_MULTIPLY;
    if (node->function == FUNCTION_NEGATE || ((is_product || node->function == FUNCTION_DIVIDE) &&
                                              is_signed_power_of_two(graph, node->arguments[1])))
        return 0;
    return is_product && is_signed_power_of_two(graph, node->arguments[0]) ? 1 : -1;
}

// Replaces `*value` by the exponential of it so scaled, in factors as far as it is a wide sum.
// NOLINTNEXTLINE(misc-no-recursion): may_be_factored() bounds the formula's length
static vke_status raise_apart(struct raising *raising, const struct scaling *scaling, int *value)
{
    struct graph *graph = raising->graph;
    const struct node node = graph->values[*value].node;
    bool is_open =
        node.kind == NODE_FUNCTION && !is_narrow_in(size_of_value(graph, *value), raising->size);
    int scaled = is_open ? find_scaled(graph, &node) : -1, other = node.arguments[1];
    if (scaled >= 0) {
        *value = node.arguments[scaled];
        return raise_apart(
            raising, &(struct scaling){scaling, node.function, node.arguments[1 - scaled]}, value);
    }
    if (is_open && is_sum_or_difference(&node) && raising->spare_count-- > 0) {
        const struct scaling negated = {scaling, FUNCTION_NEGATE};
        *value = node.arguments[0];
        TRY(raise_apart(raising, scaling, value));
        TRY(raise_apart(raising, node.function == FUNCTION_ADD ? scaling : &negated, &other));
        return multiply_factors(graph, other, true, value);
    }
    for (; scaling; scaling = scaling->above)
        TRY(apply(graph, scaling->function, scaling->number, value));
    return apply(graph, FUNCTION_EXP, 0, value);
}

vke_status factor_exponential(struct lowering *lowering, int index, int *value)
{
    struct raising raising = {lowering->graph, size_of_node(lowering, index),
                              MOST_LOOSE_FACTORS - 1};
    int product = lowered_of(lowering, lowering->nodes[index].arguments[0])->value;
    TRY(raise_apart(&raising, NULL, &product));
    if (has_narrow_factors(raising.graph, product, raising.size) &&
        magnitudes_allow(lowering, stays_finite(lowering, index, index), index,
                         functions[FUNCTION_EXP].weight, 0))
        *value = product;
    return VKE_OK;
}

// Another use of the exponent, such as its maximum, may be meant to cancel its rounding.
static bool is_sole_user(const struct lowering *lowering, int index)
{
    const struct lowered *exponent = lowered_of(lowering, lowering->nodes[index].arguments[0]);
    for (int user = 0; user < lowering->problem->formula.count; user++)
        for (int place = 0; place < lowering->nodes[user].argument_count; place++)
            if (lowered_of(lowering, lowering->nodes[user].arguments[place]) == exponent &&
                lowered_of(lowering, user) != lowered_of(lowering, index))
                return false;
    return true;
}

// A wide reduction may come to a sum too, but the magnitudes of its addends are not known.
static bool has_narrow_sources(const struct lowering *lowering, int index, double size)
{
    struct term_nodes terms = lowering->lowered[index].terms;
    for (const struct term_node *term = terms.nodes; term < terms.nodes + terms.count; term++)
        if (term->kind == TERM_PLAIN &&
            !is_narrow_in(lowered_of(lowering, term->node)->source_size, size))
            return false;
    return true;
}

// Sets `*raised` to the exponentials of a logsumexp's terms, or to null unless those are narrow.
static vke_status raise_terms(struct lowering *lowering, int index, const struct terms *terms,
                              int **raised)
{
    struct graph *graph = lowering->graph;
    struct label_set labels = {0};
    *raised = NULL;
    if (terms->count > MOST_LOOSE_FACTORS)
        return VKE_OK;
    for (int term = 0; term < terms->count; term++)
        TRY(labels_union(graph->arena, labels, graph->values[terms->values[term]].labels, &labels));
    struct raising raising = {graph, labels_size(labels, graph->problem->extents),
                              MOST_LOOSE_FACTORS - terms->count};
    if (!may_be_factored(graph->problem, raising.size) || !is_sole_user(lowering, index) ||
        !has_narrow_sources(lowering, index, raising.size))
        return VKE_OK;
    int *factors = NULL;
    TRY(ARENA_COPY(graph->arena, factors, terms->values, terms->count));
    for (int term = 0; term < terms->count; term++) {
        TRY(raise_apart(&raising, NULL, &factors[term]));
        if (!has_narrow_factors(graph, factors[term], raising.size))
            return VKE_OK;
    }
    *raised = factors;
    return know_magnitudes(lowering);
}

static bool sum_stays_normal(const struct lowering *lowering, const struct node *node)
{
    const struct magnitudes *exponent = &lowering->magnitudes[node->arguments[0]];
    return isfinite(bounds_magnitude(exponent->bounds)) &&
           2 * exp(exponent->most) * labels_size(node->folded, lowering->problem->extents) <=
               normal_limit(node->type);
}

vke_status lower_logsumexp(struct lowering *lowering, int index, struct terms terms,
                           struct label_set folded, int *value)
{
    struct graph *graph = lowering->graph;
    int *raised = NULL;
    TRY(raise_terms(lowering, index, &terms, &raised));
    if (raised && sum_stays_normal(lowering, &lowering->nodes[index])) {
        terms.values = raised;
        TRY(graph_contract(graph, REDUCTION_SUM, &terms, folded, value));
        return apply(graph, FUNCTION_LOG, 0, value);
    }
    int made = graph->count;
    TRY(graph_contract(graph, REDUCTION_LOGSUMEXP, &terms, folded, value));
    for (; raised && made < graph->count; made++)
        if (graph->values[made].node.function == FUNCTION_SCALE)
            graph->forgone.instructions +=
                size_of_value(graph, made) * functions[FUNCTION_EXP].weight * MODERATE_SHARE;
    return VKE_OK;
}
