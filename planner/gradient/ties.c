// A maximum shares its gradient evenly among the elements that tie for it. In a network those are
// whole assignments, so each partial maximum carries how many reach it, and a join multiplies those
// counts. The count is folded in the same pass, as the second part of a complex number.
#include "planner/gradient/gradient.h"
#include "planner/graph/ordering.h"
#include "planner/graph/remaking.h"

// Beyond so many elements, a count could overflow f32 and is kept as its logarithm.
#define MOST_COUNTED 0x1p100

struct count {
    int value;   // 0 where it is 1 throughout
    double most; // how many elements it counts among
};

static bool is_logarithm(struct count count)
{
    return count.most > MOST_COUNTED;
}

static vke_status call_on(struct graph *graph, enum function_id function, enum value_type type,
                          int *value)
{
    return graph_call(graph, function, type, (int[NODE_MAX_ARGUMENTS]){*value}, value);
}

// Has it count among `times` as many elements.
static vke_status widen(struct graph *graph, double times, struct count *count)
{
    bool was_logarithm = is_logarithm(*count);
    count->most *= times;
    return count->value && !was_logarithm && is_logarithm(*count)
               ? call_on(graph, FUNCTION_LOG, graph->values[count->value].node.type, &count->value)
               : VKE_OK;
}

static vke_status join_counts(struct graph *graph, struct count left, struct count right,
                              struct count *joined)
{
    *joined = left.value ? left : right;
    if (!left.value || !right.value)
        return VKE_OK;
    TRY(widen(graph, right.most, joined));
    TRY(widen(graph, left.most, &right));
    return graph_combine(graph, is_logarithm(right) ? FUNCTION_ADD : FUNCTION_MULTIPLY, right.value,
                         &joined->value);
}

// A minimum is the negated maximum of the negated elements. `*count` is first that of the elements.
static vke_status fold_with_ties(struct graph *graph, const struct value *fold, struct count *count,
                                 int *value)
{
    enum value_type type = fold->node.type;
    bool is_minimum = fold->node.reduction == REDUCTION_MIN;
    count->most = count->value ? count->most : 1;
    TRY(widen(graph, labels_size(fold->node.folded, graph->problem->extents), count));
    int parts[NODE_MAX_ARGUMENTS] = {fold->node.arguments[0], count->value}, state = 0;
    if (is_minimum)
        TRY(call_on(graph, FUNCTION_NEGATE, type, &parts[0]));
    if (!count->value)
        TRY(graph_constant(graph, type, !is_logarithm(*count), &parts[1]));
    TRY(graph_call(graph, FUNCTION_PAIR, type == TYPE_F64 ? TYPE_C128 : TYPE_C64, parts, &state));
    enum reduction_id counting = is_logarithm(*count) ? REDUCTION_LOG_TIES : REDUCTION_TIES;
    TRY(fold->order == ORDER_SCATTER ? graph_scatter_like(graph, counting, fold, &state)
                                     : graph_fold(graph, counting, fold->node.folded, 0, &state));
    graph->values[state].is_stored = fold->is_stored;
    graph->values[state].is_partial = fold->is_partial;
    *value = count->value = state;
    TRY(call_on(graph, FUNCTION_IMAG, type, &count->value));
    TRY(call_on(graph, FUNCTION_REAL, type, value));
    return is_minimum ? call_on(graph, FUNCTION_NEGATE, type, value) : VKE_OK;
}

static bool is_extreme(const struct node *node)
{
    return node->kind == NODE_REDUCTION && type_is_real(node->type) &&
           (node->reduction == REDUCTION_MAX || node->reduction == REDUCTION_MIN);
}

// Only a network carries counts on, and a scatter, which has folded its other labels first.
static struct count count_of(const struct remaking *remaking, const struct count *counts,
                             const struct value *user, int place)
{
    int argument = user->node.arguments[place];
    bool is_carried = remaking->old[argument].is_in_network || user->order == ORDER_SCATTER;
    return is_carried ? counts[argument] : (struct count){0};
}

vke_status graph_count_ties(struct graph *graph, int *log_ties)
{
    struct remaking remaking;
    struct count *counts = NULL; // for each old value
    TRY(remaking_start(graph, &remaking));
    TRY(ARENA_NEW(graph->arena, counts, remaking.old_count));
    for (int index = 0; index < remaking.old_count; index++) {
        const struct value *old = &remaking.old[index];
        TRY(remaking_copy(&remaking, index));
        if (old->node.function == FUNCTION_ADD)
            TRY(join_counts(graph, count_of(&remaking, counts, old, 0),
                            count_of(&remaking, counts, old, 1), &counts[index]));
        if (!is_extreme(&old->node))
            continue;
        struct value replaced = graph->values[remaking.moved[index]];
        counts[index] = count_of(&remaking, counts, old, 0);
        TRY(fold_with_ties(graph, &replaced, &counts[index], &remaking.moved[index]));
    }
    struct count last = counts[graph->root];
    enum value_type type = remaking.old[graph->root].node.type;
    graph->root = remaking.moved[graph->root];
    if (!last.value)
        return graph_constant(graph, type, 0, log_ties);
    *log_ties = last.value;
    return is_logarithm(last) ? VKE_OK : call_on(graph, FUNCTION_LOG, type, log_ties);
}
