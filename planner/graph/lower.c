// From the formula's tree to the graph. A pass from the root finds the nodes that are needed as
// values, which those inside a network are not, and a pass from the leaves makes each of them once.
#include "planner/graph/lowering.h"

// An integer sum that wraps changes its place in the order, so a maximum or minimum of one is
// folded as written. Only add(...) asks for a network regardless.
static bool may_reorder(const struct lowering *lowering, const struct node *node)
{
    enum function_id joint = reductions[node->reduction].distributes_over;
    if (joint == FUNCTION_ADD && (node->type == TYPE_I32 || node->type == TYPE_I64))
        return lowering->nodes[node->arguments[0]].kind == NODE_ALL_OPERANDS;
    return joint != FUNCTION_NONE;
}

static vke_status need_terms(struct lowering *lowering, int index)
{
    const struct node *node = &lowering->nodes[index];
    struct lowered *own = &lowering->lowered[index];
    // x - logsumexp(x) cancels only if both see the same x, so that is then one term.
    TRY(find_terms(lowering->graph->arena, &lowering->problem->formula, node->arguments[0],
                   reductions[node->reduction].distributes_over,
                   own->is_beside_argument ? node->arguments[0] : NO_GROUP, &own->terms));
    if ((lowering->listed_terms += own->terms.count) > MAX_TERMS)
        return fail_too_many_terms();
    for (const struct term_node *term = own->terms.nodes;
         term < own->terms.nodes + own->terms.count; term++) {
        lowered_of(lowering, term->node)->is_needed |=
            term->kind == TERM_PLAIN || term->kind == TERM_DIVISOR;
        if (term->group != NO_GROUP)
            lowered_of(lowering, term->group)->is_needed = true;
    }
    return VKE_OK;
}

static void note_logsumexp_beside(struct lowering *lowering, int index, int other)
{
    if (lowering->nodes[index].function == FUNCTION_NEGATE)
        index = lowering->nodes[index].arguments[0];
    const struct node *node = &lowering->nodes[index];
    if (node->kind == NODE_REDUCTION && node->reduction == REDUCTION_LOGSUMEXP &&
        lowered_of(lowering, node->arguments[0]) == lowered_of(lowering, other))
        lowered_of(lowering, index)->is_beside_argument = true;
}

static vke_status find_needed(struct lowering *lowering)
{
    int root = lowering->problem->formula.count - 1;
    lowered_of(lowering, root)->is_needed = true;
    for (int index = root; index >= 0; index--) {
        const struct node *node = &lowering->nodes[index];
        if (node->kind == NODE_RESULT)
            lowering->lowered[index].is_needed =
                problem_result_size(lowering->problem, node->slot) > 0;
        if (!lowering->lowered[index].is_needed || is_trivial(lowering, node))
            continue;
        bool is_network = node->kind == NODE_REDUCTION && may_reorder(lowering, node) &&
                          !lowering->lowered[index].host;
        if (is_network)
            TRY(need_terms(lowering, index));
        for (int place = 0; !is_network && place < node->argument_count; place++) {
            lowered_of(lowering, node->arguments[place])->is_needed = true;
            if (is_sum_or_difference(node))
                note_logsumexp_beside(lowering, node->arguments[place], node->arguments[1 - place]);
        }
    }
    return VKE_OK;
}

static vke_status lower_random(struct lowering *lowering, const struct node *node, int *value)
{
    int arguments[NODE_MAX_ARGUMENTS] = {0};
    TRY(graph_number(lowering->graph, TYPE_POSITION, node->number, &arguments[0]));
    TRY(graph_positions(lowering->graph, node->slot, &arguments[1]));
    return graph_call(lowering->graph, node->function, node->type, arguments, value);
}

static vke_status lower_all_operands(struct lowering *lowering, const struct node *node, int *value)
{
    struct graph *graph = lowering->graph;
    int count = 0;
    for (int operand = 0, other = 0; operand < lowering->problem->operand_count; operand++) {
        if (lowering->problem->operands[operand].is_index)
            continue;
        TRY(graph_operand(graph, operand, node->type, count == 0 ? value : &other));
        if (count++ > 0)
            TRY(graph_combine(graph, node->function, other, value));
    }
    return count > 0
               ? VKE_OK
               : graph_constant(graph, node->type, node->function == FUNCTION_MULTIPLY, value);
}

static vke_status lower_function(struct lowering *lowering, const struct node *node, int *value)
{
    struct graph *graph = lowering->graph;
    int arguments[NODE_MAX_ARGUMENTS] = {0};
    for (int place = 0; place < node->argument_count; place++) {
        arguments[place] = lowered_of(lowering, node->arguments[place])->value;
        enum value_type type = graph->values[arguments[place]].node.type;
        bool is_test = node->function == FUNCTION_WHERE && place == 0;
        if (is_test && type_is_complex(type))
            TRY(graph_call(graph, FUNCTION_ABS, type_of_dtype(dtype_facts[type].real), arguments,
                           &arguments[place]));
        else if (!is_test && type_is_complex(node->type) && node->function != FUNCTION_CAST)
            TRY(graph_cast(graph, node->type, &arguments[place]));
    }
    *value = arguments[0];
    if (is_sum_or_difference(node))
        return graph_add_or_subtract(graph, node->function, arguments[1], value);
    TRY(graph_call(graph, node->function, node->type, arguments, value));
    if (node_has_small_dividend(node))
        graph->values[*value].node.slot = node->slot;
    return VKE_OK;
}

// The terms of a network while they are gathered.
struct gathered {
    struct terms terms;
    struct label_set folded;
    bool is_summed;
    int divisor; // a value that the fold does not vary and that divides it afterwards, or -1
};

static vke_status add_term(struct graph *graph, int value, struct terms *terms)
{
    if (++graph->term_count > MAX_TERMS)
        return fail_too_many_terms();
    TRY(ARENA_GROW(graph->arena, terms->values, terms->count));
    terms->values[terms->count++] = value;
    return VKE_OK;
}

static vke_status add_divisor(struct graph *graph, int value, struct gathered *gathered)
{
    struct terms *terms = &gathered->terms;
    struct label_set kept;
    TRY(labels_without(graph->arena, graph->values[value].labels, gathered->folded, &kept));
    if (kept.count == graph->values[value].labels.count && gathered->divisor < 0) {
        gathered->divisor = value;
        return VKE_OK;
    }
    // A true division rounds once, and is right where the reciprocal would be out of range.
    for (int term = terms->count - 1; term >= 0; term--)
        if (labels_equal(graph->values[terms->values[term]].labels, graph->values[value].labels))
            return graph_combine(graph, FUNCTION_DIVIDE, value, &terms->values[term]);
    TRY(graph_reciprocal(graph, &value));
    return add_term(graph, value, terms);
}

static vke_status gather_term(struct lowering *lowering, struct term_node term,
                              struct gathered *gathered)
{
    struct graph *graph = lowering->graph;
    enum value_type type = lowering->nodes[term.cast].type;
    int value = lowered_of(lowering, term.node)->value, before = gathered->terms.count;
    for (int operand = 0; term.kind == TERM_OPERANDS && operand < lowering->problem->operand_count;
         operand++) {
        if (lowering->problem->operands[operand].is_index)
            continue;
        TRY(graph_operand(graph, operand, type, &value));
        TRY(add_term(graph, value, &gathered->terms));
    }
    if (gathered->terms.count > before)
        return VKE_OK;
    if (term.kind == TERM_OPERANDS)
        TRY(lower_all_operands(lowering, &lowering->nodes[term.node], &value));
    else if (term.kind == TERM_SIGN)
        TRY(graph_constant(graph, type, -1, &value));
    else if (term.kind == TERM_PLAIN && gathered->is_summed)
        TRY(lower_summand(lowering, term.node, &value));
    TRY(graph_cast(graph, type, &value));
    return term.kind == TERM_DIVISOR ? add_divisor(graph, value, gathered)
                                     : add_term(graph, value, &gathered->terms);
}

// Counts `added` as factors: of one new term if `as_one`, else each of a term of its own. They are
// the last of the terms unless they are one.
static vke_status add_factors(struct graph *graph, const int *added, int count, bool as_one,
                              struct terms *terms)
{
    struct factors *factors = &terms->factors;
    int main = 0;
    for (int index = 0; index < count; index++)
        if (graph->values[added[index]].labels.count > graph->values[added[main]].labels.count)
            main = index;
    for (int index = 0; index < count; index++) {
        TRY(ARENA_GROW(graph->arena, factors->each, factors->count));
        factors->each[factors->count++] = as_one
                                              ? (struct factor){terms->count - 1, index == main}
                                              : (struct factor){terms->count - count + index, true};
    }
    return VKE_OK;
}

static vke_status gather_terms(struct lowering *lowering, struct term_nodes nodes,
                               struct gathered *gathered)
{
    struct graph *graph = lowering->graph;
    struct terms *terms = &gathered->terms;
    for (const struct term_node *node = nodes.nodes, *end = node + nodes.count; node < end;) {
        int group = node->group, before = terms->count;
        if (group == NO_GROUP) {
            TRY(gather_term(lowering, *node++, gathered));
            TRY(add_factors(graph, terms->values + before, terms->count - before, false, terms));
            continue;
        }
        // A group stays one term. Its factors are gathered only to be counted.
        struct gathered inner = {.folded = gathered->folded, .divisor = gathered->divisor};
        int value = lowered_of(lowering, group)->value;
        if (gathered->is_summed)
            TRY(lower_summand(lowering, group, &value));
        if (node->cast > group)
            TRY(graph_cast(graph, lowering->nodes[node->cast].type, &value));
        while (node < end && node->group == group)
            TRY(gather_term(lowering, *node++, &inner));
        graph->values[value].is_scaled = true;
        TRY(add_term(graph, value, terms));
        TRY(add_factors(graph, inner.terms.values, inner.terms.count, true, terms));
    }
    return VKE_OK;
}

// The reduction, but for the division of a mean.
static vke_status lower_fold(struct lowering *lowering, int index, int *value)
{
    struct graph *graph = lowering->graph;
    const struct node *node = &lowering->nodes[index];
    enum reduction_id reduction = node->reduction == REDUCTION_MEAN      ? REDUCTION_SUM
                                  : node->reduction == REDUCTION_NANMEAN ? REDUCTION_NANSUM
                                                                         : node->reduction;
    const struct reduction *row = &reductions[reduction];
    struct gathered gathered = {.folded = node->folded, reduction == REDUCTION_SUM, .divisor = -1};
    if (is_trivial(lowering, node))
        return graph_constant(graph, node->type, row->when_empty, value);
    TRY(graph_drop_unit_labels(graph, &gathered.folded));

    const struct node *host = lowering->lowered[index].host, *folder = host ? host : node;
    int positions = 0;
    if (reductions[folder->reduction].form == FORM_RANKED)
        TRY(graph_positions(lowering->graph, folder->slot, &positions));
    if (host)
        return lower_shared_fold(lowering, index, gathered.folded, positions, value);
    if (!may_reorder(lowering, node)) {
        TRY(lower_through_sum(lowering, node, gathered.folded, value));
        if (*value >= 0)
            return VKE_OK;
        *value = lowered_of(lowering, node->arguments[0])->value;
        return row->order != ORDER_NONE
                   ? graph_order(graph, reduction, node->folded.labels[0], node->onto, positions,
                                 value)
                   : graph_reduce(graph, reduction, gathered.folded, positions, value);
    }
    TRY(gather_terms(lowering, lowering->lowered[index].terms, &gathered));
    if (reduction == REDUCTION_LOGSUMEXP)
        return lower_logsumexp(lowering, index, gathered.terms, gathered.folded, value);
    TRY(graph_contract(graph, reduction, &gathered.terms, gathered.folded, value));
    return gathered.divisor < 0 ? VKE_OK
                                : graph_combine(graph, FUNCTION_DIVIDE, gathered.divisor, value);
}

// What a mean divides by: how many elements it folds, or how many of them are not NaN.
static vke_status count_averaged(struct lowering *lowering, const struct node *node, int *count)
{
    struct graph *graph = lowering->graph;
    struct label_set folded = node->folded;
    if (!reductions[node->reduction].enter || is_trivial(lowering, node))
        return graph_constant(graph, node->type, labels_size(folded, graph->problem->extents),
                              count);
    int tested[NODE_MAX_ARGUMENTS] = {lowered_of(lowering, node->arguments[0])->value};
    TRY(graph_drop_unit_labels(graph, &folded));
    TRY(graph_call(graph, FUNCTION_ISNAN, type_real(node->type), tested, tested));
    TRY(graph_call(graph, FUNCTION_NOT, type_real(node->type), tested, count));
    return graph_reduce(graph, REDUCTION_SUM, folded, 0, count);
}

static vke_status lower_reduction(struct lowering *lowering, int index, int *value)
{
    const struct node *node = &lowering->nodes[index];
    struct graph *graph = lowering->graph;
    const struct reduction *row = &reductions[node->reduction];
    const struct node *host = lowering->lowered[index].host;
    // Also where it goes unused, since a plan has the same networks for every layout.
    TRY(lower_fold(lowering, index, value));
    if (lowering->lowered[index].spread)
        return lower_shared_mean(lowering, index, value);
    if (row->form != FORM_AVERAGED || (host && reductions[host->reduction].form == FORM_CENTRED))
        return VKE_OK;
    int count = 0;
    TRY(count_averaged(lowering, node, &count));
    return graph_combine(graph, row->leave, count, value);
}

static vke_status lower_scatter(struct lowering *lowering, const struct node *node, int *value)
{
    if (is_trivial(lowering, node))
        return graph_constant(lowering->graph, node->type, reductions[node->reduction].when_empty,
                              value);
    *value = lowered_of(lowering, node->arguments[0])->value;
    return graph_scatter(lowering->graph, node->reduction, &lowering->problem->results[node->slot],
                         value);
}

static vke_status lower_node(struct lowering *lowering, int index, int *value)
{
    struct graph *graph = lowering->graph;
    const struct node *node = &lowering->nodes[index];
    switch (node->kind) {
    case NODE_OPERAND:
        return graph_operand(lowering->graph, node->slot, node->type, value);
    case NODE_CONSTANT:
        return graph_number(graph, node->type, node->number, value);
    case NODE_INDEX:
        TRY(graph_positions(lowering->graph, node->slot, value));
        return graph_cast(graph, node->type, value);
    case NODE_RANDOM:
        return lower_random(lowering, node, value);
    case NODE_ALL_OPERANDS:
        return lower_all_operands(lowering, node, value);
    case NODE_WHOLE_POWER:
        *value = lowered_of(lowering, node->arguments[0])->value;
        return is_trivial(lowering, node) ? graph_constant(graph, node->type, 1, value)
                                          : graph_whole_power(graph, node->number.whole, value);
    case NODE_FUNCTION:
        return lower_function(lowering, node, value);
    case NODE_SCATTER:
        return lower_scatter(lowering, node, value);
    case NODE_IS_WITHIN:
        return graph_locate(graph, &lowering->problem->brackets[node->slot], &(int){0}, value);
    case NODE_RESULT:
        return graph_add_result(graph, node->slot, lowered_of(lowering, node->arguments[0])->value);
    default:
        return lower_reduction(lowering, index, value);
    }
}

// Those that are `early`, or else the others.
static vke_status lower_needed(struct lowering *lowering, bool early)
{
    for (int index = 0; index < lowering->problem->formula.count; index++) {
        const struct node *node = &lowering->nodes[index];
        struct lowered *own = &lowering->lowered[index];
        if (!own->is_needed || own->is_early != early)
            continue;
        TRY(lower_node(lowering, index, &own->value));
        if (type_is_complex(node->type) && node->kind != NODE_RESULT)
            TRY(graph_cast(lowering->graph, node->type, &own->value));
        note_source(lowering, index);
    }
    return VKE_OK;
}

vke_status graph_lower(struct graph *graph)
{
    const struct problem *problem = graph->problem;
    struct lowering lowering = {graph, problem, problem->formula.nodes};
    TRY(ARENA_NEW(graph->arena, lowering.lowered, problem->formula.count));
    TRY(ARENA_NEW(graph->arena, lowering.first_equal, problem->formula.count));
    formula_find_equal(&problem->formula, lowering.first_equal);
    TRY(find_needed(&lowering));
    if (problem->result_count == 1) {
        find_shared_means(&lowering);
        TRY(lower_needed(&lowering, false));
        return graph_add_result(graph, 0, lowered_of(&lowering, problem->formula.count - 1)->value);
    }
    // A shared fold is no network, and so needs its argument whole.
    TRY(find_shared_folds(&lowering));
    lowering.listed_terms = 0;
    TRY(find_needed(&lowering));
    find_shared_means(&lowering);
    TRY(lower_needed(&lowering, true));
    return lower_needed(&lowering, false);
}
