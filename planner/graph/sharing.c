// Reductions of several results that take one pass between them, in one of two ways:
//
// - one's state holds the other's result, as an argmin's holds the minimum;
// - two sums or extremes of the same operand are folded as the parts of a complex number.
//
// The folds of one row that serve only one result make a chain in one step instead, which finds the
// row in the cache. Only down long columns does it take a mean from the state of a variance.
#include "planner/graph/lowering.h"

#include "runtime/numbers.h"

// In the place of an operand's number, or a result's.
enum { NONE = -1, MIXED = -2 };

static int sole_of(int one, int other)
{
    return one == NONE || one == other ? other : other == NONE ? one : MIXED;
}

// What takes a reduction out of the state of another's fold, or FUNCTION_NONE if that lacks it.
static enum function_id part_of_state(enum reduction_id wanted, enum reduction_id host)
{
    const struct reduction *row = &reductions[host];
    if (row->form == FORM_CENTRED && wanted == REDUCTION_MEAN)
        return FUNCTION_MEAN_OF;
    if ((row->form == FORM_CENTRED && reductions[wanted].form == FORM_CENTRED) ||
        (row->form == FORM_RANKED && wanted == host))
        return reductions[wanted].leave;
    bool is_extreme = (wanted == REDUCTION_MAX && host == REDUCTION_ARGMAX) ||
                      (wanted == REDUCTION_MIN && host == REDUCTION_ARGMIN);
    return is_extreme ? FUNCTION_VALUE_OF : FUNCTION_NONE;
}

static bool may_share(const struct lowering *lowering, const struct node *node)
{
    return lowering->lowered[node - lowering->nodes].is_needed && node->kind == NODE_REDUCTION &&
           !is_trivial(lowering, node) && reductions[node->reduction].order == ORDER_NONE &&
           !type_is_complex(lowering->nodes[node->arguments[0]].type);
}

static bool fold_alike(const struct node *node, const struct node *other)
{
    return node->type == other->type && labels_equal(node->folded, other->folded);
}

static const struct node *find_host(const struct lowering *lowering, const struct node *node)
{
    const struct node *root = formula_root(&lowering->problem->formula);
    for (const struct node *host = lowering->nodes; host <= root; host++)
        if (may_share(lowering, host) && part_of_state(node->reduction, host->reduction) &&
            fold_alike(node, host) &&
            lowered_of(lowering, host->arguments[0]) == lowered_of(lowering, node->arguments[0]))
            return host;
    return NULL;
}

// Gives each node the one result that is made of it.
static void find_sole_results(const struct lowering *lowering, int *results)
{
    int count = lowering->problem->formula.count;
    for (int index = 0; index < count; index++)
        results[index] = NONE;
    for (int index = count - 1; index >= 0; index--) {
        const struct node *node = &lowering->nodes[index];
        for (int place = 0; place < node->argument_count; place++) {
            int *known = &results[lowering->first_equal[node->arguments[place]]];
            *known = sole_of(*known, node->kind == NODE_RESULT ? node->slot : results[index]);
        }
    }
}

// Takes the hosts away from folds that all serve the same result, which can then be a chain.
static void leave_chains(struct lowering *lowering, int *results)
{
    int count = lowering->problem->formula.count;
    for (int index = 0; index < count; index++) {
        const struct node *host = lowering->lowered[index].host;
        if (host)
            results[host - lowering->nodes] =
                sole_of(results[host - lowering->nodes], results[index]);
    }
    for (struct lowered *own = lowering->lowered; own < lowering->lowered + count; own++)
        if (own->host && !lowering->lowered[own->host - lowering->nodes].partner &&
            results[own->host - lowering->nodes] != MIXED)
            own->host = NULL;
}

// The one operand that a node is a function of. What has a fold or positions in it is MIXED.
static int sole_operand(const struct lowering *lowering, const struct node *node,
                        const int *operands)
{
    if (node->kind == NODE_OPERAND)
        return node->slot;
    if (node->kind != NODE_CONSTANT && node->kind != NODE_FUNCTION &&
        node->kind != NODE_WHOLE_POWER)
        return node->kind == NODE_ALL_OPERANDS && lowering->problem->operand_count == 1 ? 0 : MIXED;
    int sole = NONE;
    for (int place = 0; place < node->argument_count; place++)
        sole = sole_of(sole, operands[node->arguments[place]]);
    return sole;
}

static bool is_summed(const struct node *node)
{
    return node->reduction == REDUCTION_SUM || node->reduction == REDUCTION_MEAN;
}

static bool may_pair(const struct lowering *lowering, const struct node *node, const int *operands)
{
    return may_share(lowering, node) && !lowering->lowered[node - lowering->nodes].host &&
           (is_summed(node) || node->reduction == REDUCTION_MAX ||
            node->reduction == REDUCTION_MIN) &&
           type_is_real(node->type) && operands[node->arguments[0]] >= 0 &&
           labels_size(node->folded, lowering->problem->extents) > 1;
}

static void find_partner(struct lowering *lowering, const struct node *node, const int *operands)
{
    const struct node *nodes = lowering->nodes, *root = formula_root(&lowering->problem->formula);
    for (const struct node *other = node + 1; other <= root; other++) {
        if (!may_pair(lowering, other, operands) || !fold_alike(node, other) ||
            operands[other->arguments[0]] != operands[node->arguments[0]])
            continue;
        // A sum is the real part.
        const struct node *host = is_summed(other) && !is_summed(node) ? other : node;
        lowering->lowered[node - nodes].host = lowering->lowered[other - nodes].host = host;
        lowering->lowered[host - nodes].partner = host == node ? other : node;
        return;
    }
}

vke_status find_shared_folds(struct lowering *lowering)
{
    int count = lowering->problem->formula.count, *operands = NULL, *results = NULL;
    TRY(ARENA_NEW(lowering->graph->arena, operands, count));
    TRY(ARENA_NEW(lowering->graph->arena, results, count));
    for (int index = 0; index < count; index++) {
        const struct node *node = &lowering->nodes[index];
        operands[index] = sole_operand(lowering, node, operands);
        lowering->lowered[index].is_early = operands[index] != MIXED;
        if (may_share(lowering, node))
            lowering->lowered[index].host = find_host(lowering, node);
    }
    for (int index = 0; index < count; index++)
        if (may_pair(lowering, &lowering->nodes[index], operands))
            find_partner(lowering, &lowering->nodes[index], operands);
    find_sole_results(lowering, results);
    leave_chains(lowering, results);
    return VKE_OK;
}

// Whether it folds an operand whose lines of memory also serve other totals, and so many of them
// that no cache holds those.
static bool goes_down_long_columns(const struct lowering *lowering, const struct node *node)
{
    enum { LONG_COLUMN = 1 << 15, LINE_ELEMENTS = 16 };
    const struct problem *problem = lowering->problem;
    const struct node *element = &lowering->nodes[node->arguments[0]];
    if (element->kind != NODE_OPERAND || labels_size(node->folded, problem->extents) < LONG_COLUMN)
        return false;
    const struct problem_tensor *operand = &problem->operands[element->slot];
    for (const struct labelled_axis *axis = operand->axes;
         axis < operand->axes + operand->axis_count; axis++)
        if (!labels_contain(node->folded, axis->label) && problem->extents[axis->label] > 1 &&
            axis->stride != 0 && magnitude(axis->stride) <= LINE_ELEMENTS)
            return true;
    return false;
}

void find_shared_means(struct lowering *lowering)
{
    // A part of a state has no derivative.
    if (lowering->problem->gradient_of)
        return;
    for (int index = 0; index < lowering->problem->formula.count; index++) {
        const struct node *node = &lowering->nodes[index];
        if (!may_share(lowering, node) || node->reduction != REDUCTION_MEAN ||
            lowering->lowered[index].host || !goes_down_long_columns(lowering, node))
            continue;
        const struct node *spread = lowering->lowered[index].spread = find_host(lowering, node);
        if (spread)
            lowering->lowered[spread - lowering->nodes].host = spread;
    }
}

// A minimum is the negated maximum of the negated elements.
static vke_status negate_for_minimum(struct graph *graph, const struct node *node, int *value)
{
    return node->reduction == REDUCTION_MIN ? graph_call(graph, FUNCTION_NEGATE, node->type,
                                                         (int[NODE_MAX_ARGUMENTS]){*value}, value)
                                            : VKE_OK;
}

static vke_status fold_pair(struct lowering *lowering, const struct node *const pair[2],
                            struct label_set folded, int *state)
{
    struct graph *graph = lowering->graph;
    int parts[NODE_MAX_ARGUMENTS] = {0};
    for (int part = 0; part < 2; part++) {
        parts[part] = lowered_of(lowering, pair[part]->arguments[0])->value;
        TRY(negate_for_minimum(graph, pair[part], &parts[part]));
    }
    TRY(graph_call(graph, FUNCTION_PAIR, pair[0]->type == TYPE_F64 ? TYPE_C128 : TYPE_C64, parts,
                   state));
    enum reduction_id fold = is_summed(pair[1])   ? REDUCTION_SUM
                             : is_summed(pair[0]) ? REDUCTION_SUM_AND_MAX
                                                  : REDUCTION_MAXIMA;
    return graph_fold(graph, fold, folded, 0, state);
}

vke_status lower_shared_fold(struct lowering *lowering, int index, struct label_set folded,
                             int positions, int *value)
{
    struct graph *graph = lowering->graph;
    const struct node *node = &lowering->nodes[index], *host = lowering->lowered[index].host;
    struct lowered *shared = &lowering->lowered[host - lowering->nodes];
    if (shared->state == 0 && shared->partner) {
        TRY(fold_pair(lowering, (const struct node *[]){host, shared->partner}, folded,
                      &shared->state));
    } else if (shared->state == 0) {
        shared->state = lowered_of(lowering, host->arguments[0])->value;
        TRY(graph_fold(graph, host->reduction, folded, positions, &shared->state));
    }
    const int state[NODE_MAX_ARGUMENTS] = {shared->state};
    if (shared->partner) {
        TRY(graph_call(graph, node == host ? FUNCTION_REAL : FUNCTION_IMAG, node->type, state,
                       value));
        return negate_for_minimum(graph, node, value);
    }
    bool is_ranked = reductions[node->reduction].form == FORM_RANKED;
    return graph_call(graph, part_of_state(node->reduction, host->reduction),
                      is_ranked ? TYPE_POSITION : node->type, state, value);
}

vke_status lower_shared_mean(struct lowering *lowering, int index, int *value)
{
    struct label_set folded = lowering->nodes[index].folded;
    lowering->lowered[index].host = lowering->lowered[index].spread;
    TRY(graph_drop_unit_labels(lowering->graph, &folded));
    TRY(lower_shared_fold(lowering, index, folded, 0, value));
    // Else each element that uses it would load the whole state.
    lowering->graph->values[*value].is_stored = true;
    return VKE_OK;
}
