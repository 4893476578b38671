#include "planner/gradient/shortcuts.h"

#include "planner/gradient/expressions.h"

static bool is_of_function(const struct link *link, enum function_id function)
{
    return link->derivative == &function_derivatives[function];
}

static bool is_of_plain_fold(const struct graph *graph, const struct link *link,
                             enum reduction_id reduction)
{
    return link->derivative == &reduction_derivatives[reduction] &&
           graph->values[link->fold].order == ORDER_NONE;
}

void link_pass_knowledge(const struct graph *graph, const struct link *link, int place,
                         struct cotangent own, struct cotangent *passed)
{
    bool is_sum = is_of_plain_fold(graph, link, REDUCTION_SUM),
         scales = is_of_function(link, FUNCTION_MULTIPLY) ||
                  (is_of_function(link, FUNCTION_DIVIDE) && place == 0),
         keeps_infinities = is_sum || scales || is_of_function(link, FUNCTION_ADD) ||
                            is_of_function(link, FUNCTION_SUBTRACT) ||
                            is_of_function(link, FUNCTION_NEGATE) ||
                            is_of_function(link, FUNCTION_WHERE);
    passed->shows_infinities = is_of_plain_fold(graph, link, REDUCTION_SOFTMAX) ||
                               (own.shows_infinities && keeps_infinities);
    passed->sum = is_sum   ? (struct enclosing_sum){link->value, own.value}
                  : scales ? own.sum
                           : (struct enclosing_sum){0};
}

// A masked matrix product needs no test for each multiply-add.
static vke_status simplify_mask(struct graph *graph, struct link *link, struct cotangent *cotangent)
{
    struct label_set labels = graph->values[link->value].labels;
    if (graph->values[link->arguments[0]].labels.count == labels.count ||
        graph->values[link->arguments[1]].labels.count == labels.count ||
        graph->values[cotangent->value].labels.count == labels.count)
        return VKE_OK;
    struct bindings bindings = {
        {link->arguments[0], link->arguments[1], [GIVEN_COTANGENT] = cotangent->value},
        .real = type_real(graph->values[link->value].node.type)};
    TRY(labels_without(graph->arena, labels, graph->values[cotangent->value].labels,
                       &bindings.fold.node.folded));
    for (int place = 0; place < 2; place++) {
        TRY(expression_add(graph, finite_factors[place], &bindings, &link->arguments[place]));
        graph->values[link->arguments[place]].is_scaled = true;
    }
    link->derivative = &finite_product_derivative;
    return cotangent->shows_infinities
               ? VKE_OK
               : expression_add(graph, tainted_cotangent, &bindings, &cotangent->value);
}

// The weights' cotangent, summed by the weights, is that of their weighted sum times that sum. It
// is then read only once, element by element, and so not where a mask hides it.
static vke_status simplify_softmax(struct graph *graph, struct link *link, struct enclosing_sum sum)
{
    const struct value *total = &graph->values[sum.value], *weights = &graph->values[link->value];
    const int64_t *extents = graph->problem->extents;
    struct label_set others, repeated; // the rule counts each repeat of a weight
    TRY(labels_without(graph->arena, total->node.folded, weights->labels, &repeated));
    if (total->node.type != weights->node.type || repeated.count > 0 ||
        !labels_equal(total->node.folded, graph->values[link->fold].node.folded) ||
        labels_size(total->labels, extents) >= labels_size(weights->labels, extents))
        return VKE_OK;
    TRY(labels_without(graph->arena, total->labels, weights->labels, &others));
    TRY(expression_call(graph, FUNCTION_MULTIPLY,
                        (int[NODE_MAX_ARGUMENTS]){sum.cotangent, sum.value}, &link->arguments[1]));
    link->derivative = &weighing_softmax_derivative;
    return graph_reduce(graph, REDUCTION_SUM, others, 0, &link->arguments[1]);
}

vke_status link_take_shortcut(struct graph *graph, struct link *link, struct cotangent *cotangent)
{
    if (cotangent->is_masked)
        return is_of_function(link, FUNCTION_MULTIPLY) ? simplify_mask(graph, link, cotangent)
                                                       : VKE_OK;
    return cotangent->sum.value > 0 && is_of_plain_fold(graph, link, REDUCTION_SOFTMAX)
               ? simplify_softmax(graph, link, cotangent->sum)
               : VKE_OK;
}
