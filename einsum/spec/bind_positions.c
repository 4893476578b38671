// Gives each node that depends on where it is the positions to count with. They are row-major over
// the problem's whole extents, so no tile, split or slice changes them.
#include "einsum/spec/binder.h"
#include "runtime/numbers.h"

enum { OUTSIDE = -1 };

struct lister {
    struct binder *binder;
    int *around;     // for each node, the innermost reduction around it, or OUTSIDE
    int *labels;     // room for all
    int *listed_for; // for each label, the last draw that listed it, plus one
};

static bool counts_along(const struct problem_tensor *positions, const int *labels, int count)
{
    bool is_same = positions->axis_count == count;
    for (int index = 0; is_same && index < count; index++)
        is_same = positions->axes[index].label == labels[index];
    return is_same;
}

static vke_status find_or_add(struct lister *lister, const int *labels, int count, int *slot)
{
    struct binder *binder = lister->binder;
    struct problem *problem = binder->problem;
    int found = 0;
    while (binder->positions && found < problem->positions_count &&
           !counts_along(&binder->positions[found], labels, count))
        found++;
    if (found == problem->positions_count) {
        struct labelled_axis *axes = NULL;
        TRY(ARENA_NEW(lister->binder->arena, axes, count));
        int64_t stride = 1;
        for (int index = count - 1; index >= 0; index--) {
            axes[index] = (struct labelled_axis){labels[index], stride};
            stride = saturating_product(stride, problem->extents[labels[index]]);
        }
        TRY(ARENA_GROW(lister->binder->arena, binder->positions, problem->positions_count));
        binder->positions[problem->positions_count++] =
            (struct problem_tensor){.axis_count = count, .axes = axes};
        problem->positions = binder->positions;
    }
    *slot = found;
    return VKE_OK;
}

static void list_label(struct lister *lister, int draw, int label, int *count)
{
    if (lister->listed_for[label] != draw + 1)
        lister->listed_for[lister->labels[(*count)++] = label] = draw + 1;
}

static void unlist_label(struct lister *lister, int label, int *count)
{
    int kept = 0;
    for (int index = 0; index < *count; index++)
        if (lister->labels[index] != label)
            lister->labels[kept++] = lister->labels[index];
    lister->listed_for[label] = 0;
    *count = kept;
}

// The output's labels, and then the further ones of each reduction around it, from the outermost.
// Within a scatter or a topk, the labels that it gives do not exist yet.
static int list_open_labels(struct lister *lister, int draw)
{
    const struct problem *problem = lister->binder->problem;
    const struct problem_tensor *result = lister->binder->result;
    int reductions_around[FORMULA_MAX_DEPTH], depth = 0, count = 0;
    for (int node = lister->around[draw]; node != OUTSIDE; node = lister->around[node])
        reductions_around[depth++] = node;
    for (int axis = 0; axis < result->axis_count; axis++)
        if (!problem_bracket_of(result, result->axes[axis].label))
            list_label(lister, draw, result->axes[axis].label, &count);
    while (depth > 0) {
        const struct node *node = &problem->formula.nodes[reductions_around[--depth]];
        if (reductions[node->reduction].descends)
            unlist_label(lister, node->onto, &count);
        for (int index = 0; index < node->folded.count; index++)
            list_label(lister, draw, node->folded.labels[index], &count);
    }
    return count;
}

vke_status bind_positions(struct binder *binder)
{
    const struct formula *formula = &binder->problem->formula;
    struct lister lister = {binder};
    TRY(ARENA_NEW(binder->arena, lister.around, formula->count));
    TRY(ARENA_NEW(binder->arena, lister.labels, binder->problem->label_count));
    TRY(ARENA_NEW(binder->arena, lister.listed_for, binder->problem->label_count));
    lister.around[formula->count - 1] = OUTSIDE;
    for (int index = formula->count - 1; index >= 0; index--) {
        struct node *node = &formula->nodes[index];
        bool is_reduction = node->kind == NODE_REDUCTION;
        for (int place = 0; place < node->argument_count; place++)
            lister.around[node->arguments[place]] = is_reduction ? index : lister.around[index];
        if (node->kind == NODE_INDEX)
            TRY(find_or_add(&lister, &node->slot, 1, &node->slot));
        else if (node->kind == NODE_RANDOM && !node->folded.labels)
            TRY(find_or_add(&lister, lister.labels, list_open_labels(&lister, index), &node->slot));
        else if (node->kind == NODE_RANDOM ||
                 (is_reduction && reductions[node->reduction].form == FORM_RANKED))
            TRY(find_or_add(&lister, node->folded.labels, node->folded.count, &node->slot));
    }
    return VKE_OK;
}
