// Turns a fold of many terms into folds of one or two.
#include "planner/graph/building.h"

#include <string.h>

enum {
    // With more terms than this a pair's fold ends its step, so that slices can keep its result.
    FINISHED_MAX_TERMS = 3,
    // With more than this a pair that folds nothing is a step too. Fusing those would give each of
    // the many steps a formula, and so a shader, of its own.
    JOINED_MAX_TERMS = MOST_LOOSE_FACTORS,
};

struct contraction {
    struct graph *graph;
    enum reduction_id reduction;
    struct label_set folded;
    struct factors factors;
    int *holders; // for each folded label, how many of the remaining terms have it
};

static void count_holder(struct contraction *contraction, int value, int change)
{
    struct label_set labels = contraction->graph->values[value].labels;
    for (int index = 0; index < labels.count; index++) {
        int place = labels_find(contraction->folded, labels.labels[index]);
        if (place >= 0)
            contraction->holders[place] += change;
    }
}

// Folds those of the `candidates` that no other term has. The term has been counted out.
static vke_status fold_own_labels(struct contraction *contraction, struct label_set candidates,
                                  int *value)
{
    int *labels = NULL, count = 0;
    TRY(ARENA_NEW(contraction->graph->arena, labels, candidates.count));
    for (int index = 0; index < candidates.count; index++) {
        int place = labels_find(contraction->folded, candidates.labels[index]);
        if (place >= 0 && contraction->holders[place] == 0)
            labels[count++] = candidates.labels[index];
    }
    TRY(graph_reduce(contraction->graph, contraction->reduction, (struct label_set){labels, count},
                     0, value));
    count_holder(contraction, *value, 1);
    return VKE_OK;
}

// The first term also takes the labels that no term varies along: a sum counts their repeats.
static vke_status fold_each_alone(struct contraction *contraction, int *values, int count)
{
    for (int term = 0; term < count; term++)
        count_holder(contraction, values[term], 1);
    for (int term = 0; term < count; term++) {
        count_holder(contraction, values[term], -1);
        TRY(fold_own_labels(contraction,
                            term == 0 ? contraction->folded
                                      : contraction->graph->values[values[term]].labels,
                            &values[term]));
    }
    return VKE_OK;
}

static vke_status describe_network(const struct contraction *contraction, const int *values,
                                   int count, struct network *network)
{
    struct graph *graph = contraction->graph;
    struct label_set *terms = NULL;
    bool *is_kept = NULL;
    int label_count = graph->problem->label_count;
    TRY(ARENA_NEW(graph->arena, terms, count));
    TRY(ARENA_NEW(graph->arena, is_kept, label_count));
    for (int term = 0; term < count; term++)
        terms[term] = graph->values[values[term]].labels;
    for (int label = 0; label < label_count; label++)
        is_kept[label] = !labels_contain(contraction->folded, label);
    *network =
        (struct network){count, label_count, terms, is_kept, graph->problem->extents, graph->watch};
    return VKE_OK;
}

static vke_status follow_path(struct graph *graph, struct factors factors, int count,
                              struct pair *pairs)
{
    const struct order_options *options = graph->options;
    int first = graph->path_used;
    graph->path_used += factors.count - 1;
    if (graph->path_used > options->path_length)
        return fail(VKE_ERROR_ARGUMENT, "the path has %d pairs, but this contraction takes %d",
                    options->path_length, graph->path_used);
    return path_to_pairs(graph->arena, factors, count, options->path + 2 * (size_t)first, pairs);
}

// For a network that the plan meets for the first time.
static vke_status search_order(struct graph *graph, struct network *network, int index)
{
    const struct order_options *options = graph->options;
    struct network_order *order = &graph->orders->networks[index];
    if (!options->may_be_long || network->term_count <= SUBTREE_MAX_LEAVES)
        return order_network(network, &options->effort, order->pairs);
    struct cuts *cuts = NULL;
    TRY(ARENA_NEW(graph->order_arena, cuts, 1));
    const struct network_order *start =
        index < options->start.count ? &options->start.networks[index] : NULL;
    if (start && start->cuts && start->term_count == order->term_count) {
        memcpy(order->pairs, start->pairs, (size_t)(order->term_count - 1) * sizeof *order->pairs);
        *cuts = *start->cuts;
    } else {
        TRY(order_network(network, &options->effort, order->pairs));
    }
    order->cuts = cuts;
    network->confines = options->confines;
    return order_improve(network, &options->effort, order->pairs, cuts);
}

static vke_status find_order(const struct contraction *contraction, const int *values, int count,
                             struct pair **pairs)
{
    struct graph *graph = contraction->graph;
    struct orders *orders = graph->orders;
    int index = graph->networks_met++;
    bool is_new = index == orders->count;
    // Slicing or broadcasting can turn a divisor from a term into none.
    bool is_known = !is_new && orders->networks[index].term_count == count;
    if (is_known)
        *pairs = orders->networks[index].pairs;
    else
        TRY(ARENA_NEW(is_new ? graph->order_arena : graph->arena, *pairs, count - 1));
    if (is_new) {
        TRY(ARENA_GROW(graph->order_arena, orders->networks, orders->count));
        struct factors factors = contraction->factors;
        TRY(ARENA_COPY(graph->order_arena, factors.each, factors.each, factors.count));
        orders->networks[orders->count++] = (struct network_order){count, *pairs, factors};
    }

    if (is_new && graph->options->path)
        return follow_path(graph, contraction->factors, count, *pairs);
    if (count == 2 && !is_known)
        **pairs = (struct pair){0, 1};
    if (count <= 2 || (is_known && !graph->refines_orders))
        return VKE_OK;
    struct network network;
    TRY(describe_network(contraction, values, count, &network));
    if (is_new)
        return search_order(graph, &network, index);
    struct effort brief = {.seed = graph->options->effort.seed};
    return is_known ? order_refine(&network, brief.seed, *pairs)
                    : order_network(&network, &brief, *pairs);
}

// For a network that is not listed, and so is searched whenever it is met.
static vke_status find_own_order(const struct contraction *contraction, const int *values,
                                 int count, struct pair **pairs)
{
    struct graph *graph = contraction->graph;
    struct network network;
    TRY(ARENA_NEW(graph->arena, *pairs, count - 1));
    TRY(describe_network(contraction, values, count, &network));
    return count > 1 ? order_network(&network, &(struct effort){0}, *pairs) : VKE_OK;
}

// Wrapping integers do not keep their order under addition, so two terms are folded as written.
static bool must_fold_as_written(const struct graph *graph, enum reduction_id reduction,
                                 const int *terms, int term_count)
{
    enum value_type type = graph->values[terms[0]].node.type;
    return term_count == 2 && reduction != REDUCTION_SUM && (type == TYPE_I32 || type == TYPE_I64);
}

// `is_listed` tells whether the network is one of those that the formula spells.
static vke_status contract(struct contraction contraction, const int *terms, int term_count,
                           bool is_listed, int *value)
{
    struct graph *graph = contraction.graph;
    enum function_id joint = reductions[contraction.reduction].distributes_over;
    int *values = NULL, first_made = graph->count;
    struct pair *pairs = NULL;
    TRY(ARENA_NEW(graph->arena, contraction.holders, contraction.folded.count));
    TRY(ARENA_NEW(graph->arena, values, 2 * term_count - 1));
    for (int term = 0; term < term_count; term++)
        values[term] = terms[term];
    TRY(fold_each_alone(&contraction, values, term_count));
    TRY((is_listed ? find_order : find_own_order)(&contraction, values, term_count, &pairs));

    for (int index = 0; index < term_count - 1; index++) {
        int joined = values[pairs[index].left], other = values[pairs[index].right];
        count_holder(&contraction, joined, -1);
        count_holder(&contraction, other, -1);
        graph->values[joined].is_factor = graph->values[other].is_factor = true;
        TRY(graph_combine(graph, joint, other, &joined));
        int unfolded = joined;
        TRY(fold_own_labels(&contraction, graph->values[joined].labels, &joined));
        graph->values[joined].is_join = joined == unfolded;
        for (int made = unfolded; made <= joined; made++)
            graph->values[made].is_partial = index < term_count - 2;
        graph->values[joined].is_stored =
            term_count > (joined == unfolded ? JOINED_MAX_TERMS : FINISHED_MAX_TERMS) &&
            index < term_count - 2;
        values[term_count + index] = joined;
    }
    *value = values[2 * term_count - 2];
    for (int made = first_made; made < *value; made++)
        graph->values[made].is_in_network = true;
    return VKE_OK;
}

// Takes loose products apart, in place. Returns false if that would give too many factors.
static bool loosen(const struct graph *graph, int factors[MOST_LOOSE_FACTORS], int *count)
{
    for (int place = 0; place < *count;) {
        const struct value *factor = &graph->values[factors[place]];
        if (!factor->is_loose_product) {
            place++;
            continue;
        }
        if (*count == MOST_LOOSE_FACTORS)
            return false;
        factors[place] = factor->node.arguments[0];
        factors[(*count)++] = factor->node.arguments[1];
    }
    return true;
}

vke_status graph_sum_loosely(struct graph *graph, const int *terms, int count,
                             struct label_set folded, int *value)
{
    struct contraction contraction = {graph, REDUCTION_SUM, folded};
    int factors[MOST_LOOSE_FACTORS], factor_count = count;
    memcpy(factors, terms, (size_t)count * sizeof *terms);
    if (!loosen(graph, factors, &factor_count))
        return contract(contraction, terms, count, false, value);
    TRY(contract(contraction, factors, factor_count, false, value));
    bool ends_in_product = graph->values[*value].node.kind != NODE_REDUCTION;
    // A sum is never -0, but a product with one may be.
    return ends_in_product ? graph_combine_whole(graph, FUNCTION_ADD, 0, value) : VKE_OK;
}

vke_status graph_contract(struct graph *graph, enum reduction_id reduction,
                          const struct terms *given, struct label_set folded, int *value)
{
    const int *terms = given->values, count = given->count;
    struct contraction contraction = {graph, reduction, folded, given->factors};
    // Two terms have one order, so no path is at odds with what becomes of them.
    bool is_loose = count <= 2 && (graph->values[terms[0]].is_loose_product ||
                                   graph->values[terms[count - 1]].is_loose_product);
    if (!is_loose && !must_fold_as_written(graph, reduction, terms, count))
        return contract(contraction, terms, count, true, value);
    TRY(find_order(&contraction, terms, count, &(struct pair *){0}));
    if (is_loose)
        return graph_sum_loosely(graph, terms, count, folded, value);
    *value = terms[0];
    TRY(graph_combine(graph, reductions[reduction].distributes_over, terms[1], value));
    return graph_reduce(graph, reduction, folded, 0, value);
}
