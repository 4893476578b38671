// A result with brackets. Until its formula is bound, the root is a reduction like any other, which
// also folds the labels of those brackets.
#include "einsum/spec/binder.h"

static bool can_scatter(const struct node *node)
{
    return node->kind == NODE_REDUCTION &&
           (node->reduction == REDUCTION_SUM || node->reduction == REDUCTION_PROD ||
            node->reduction == REDUCTION_MEAN || node->reduction == REDUCTION_MAX ||
            node->reduction == REDUCTION_MIN || node->reduction == REDUCTION_LOGSUMEXP);
}

static vke_status gather_labels(const struct binder *binder, struct label_set *labels)
{
    *labels = (struct label_set){0};
    for (int number = 0; number < binder->result->bracket_count; number++)
        TRY(labels_union(binder->arena, *labels, binder->result->brackets[number].labels, labels));
    return VKE_OK;
}

vke_status bind_scattered_labels(struct binder *binder, struct label_set argument,
                                 struct label_set *labels)
{
    const struct node *root = formula_root(&binder->problem->formula);
    const struct problem_tensor *result = binder->result;
    if (!can_scatter(root))
        return fail_at(VKE_ERROR_SPEC, root->span,
                       "the formula of a scatter is one reduction over what lands in each cell: "
                       "put sum, prod, mean, max, min or logsumexp outermost");
    TRY(gather_labels(binder, labels));
    for (int number = 0; number < result->bracket_count; number++) {
        int label = result->brackets[number].label;
        if (labels_contain(argument, label) || labels_contain(*labels, label))
            return fail_at(VKE_ERROR_SPEC, result->brackets[number].span,
                           "%s counts the cells of the scatter, so neither the elements nor their "
                           "positions can vary along it",
                           describe_label(binder, label).text);
    }
    for (int index = 0; index < labels->count; index++)
        binder->is_used[labels->labels[index]] = true;
    return VKE_OK;
}

// The labels that the cells do not depend on are folded first, as any network is.
vke_status bind_scatter(struct binder *binder)
{
    struct formula *formula = &binder->problem->formula;
    struct node scatter = *formula_root(formula), *nodes = NULL;
    struct label_set scattered, inner;
    TRY(gather_labels(binder, &scattered));
    TRY(labels_without(binder->arena, scatter.folded, scattered, &inner));
    TRY(labels_without(binder->arena, scatter.folded, inner, &scatter.folded));
    scatter.kind = NODE_SCATTER;
    scatter.slot = (int)(binder->result - binder->problem->results);
    TRY(ARENA_COPY(binder->arena, nodes, formula->nodes, formula->count));
    formula->nodes = nodes;
    if (inner.count > 0) {
        nodes[formula->count - 1].folded = inner;
        scatter.arguments[0] = formula->count++ - 1;
    }
    nodes[formula->count - 1] = scatter;
    return VKE_OK;
}
