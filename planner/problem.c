#include "planner/problem.h"

#include "planner/labels.h"
#include "runtime/numbers.h"

#include <string.h>

const struct node *problem_result_node(const struct problem *problem, int result)
{
    const struct node *nodes = problem->formula.nodes, *root = formula_root(&problem->formula);
    for (const struct node *node = nodes; node <= root; node++)
        if (node->kind == NODE_RESULT && node->slot == result)
            return &nodes[node->arguments[0]];
    return root;
}

double problem_result_size(const struct problem *problem, int result)
{
    double size = 1;
    for (int index = 0; index < problem->results[result].axis_count; index++) {
        int64_t extent = problem->extents[problem->results[result].axes[index].label];
        if (extent == 0)
            return 0;
        size *= (double)extent;
    }
    return size;
}

double problem_tensor_size(const struct problem *problem, const struct problem_tensor *tensor)
{
    double size = 1;
    for (int index = 0; index < tensor->axis_count; index++)
        if (tensor->axes[index].stride != 0)
            size *= (double)problem->extents[tensor->axes[index].label];
    return size;
}

double problem_result_room(const struct problem *problem, int result)
{
    const struct problem_tensor *tensor = &problem->results[result];
    double size = problem_result_size(problem, result), span = 1;
    if (!problem->gradient_of || size == 0)
        return size;
    for (int index = 0; index < tensor->axis_count; index++)
        span += (double)tensor->axes[index].stride *
                (double)(problem->extents[tensor->axes[index].label] - 1);
    return span > size ? span : size;
}

bool problem_only_rearranges(const struct problem *problem)
{
    if (problem->operand_count != 1 || problem->result_count != 1 ||
        problem->operands[0].dtype != problem->results[0].dtype)
        return false;
    for (int index = 0; index < problem->bracket_count; index++)
        if (!bracket_stays_within(problem, &problem->brackets[index]))
            return false;
    const struct node *node = formula_root(&problem->formula);
    if (node->kind == NODE_REDUCTION && node->reduction == REDUCTION_SUM &&
        labels_size(node->folded, problem->extents) == 1)
        node = &problem->formula.nodes[node->arguments[0]];
    return node->kind == NODE_OPERAND || node->kind == NODE_ALL_OPERANDS;
}

const struct bracket *problem_bracket_of(const struct problem_tensor *tensor, int label)
{
    for (int index = 0; index < tensor->bracket_count; index++)
        if (tensor->brackets[index].label == label)
            return &tensor->brackets[index];
    return NULL;
}

vke_status problem_read_labels(struct arena *arena, const struct problem_tensor *tensor,
                               bool has_broadcast, struct label_set *labels)
{
    int *own = NULL, count = 0;
    TRY(ARENA_NEW(arena, own, tensor->axis_count));
    for (int index = 0; index < tensor->axis_count; index++)
        if ((has_broadcast || axis_varies(tensor->axes[index])) &&
            !problem_bracket_of(tensor, tensor->axes[index].label))
            own[count++] = tensor->axes[index].label;
    *labels = labels_from(own, count);
    for (int index = 0; index < tensor->bracket_count; index++)
        TRY(labels_union(arena, *labels, tensor->brackets[index].labels, labels));
    return VKE_OK;
}

bool bracket_stays_within(const struct problem *problem, const struct bracket *bracket)
{
    return bracket->index_count == 0 && bracket->low >= 0 &&
           bracket->high < problem->extents[bracket->label];
}

bool bracket_is_checked(const struct problem *problem, const struct bracket *bracket)
{
    return bracket->index_count > 0 && bracket->border <= BORDER_FROM_END &&
           labels_size(bracket->labels, problem->extents) > 0;
}

bool bracket_is_narrow(const struct problem *problem, const struct bracket *bracket)
{
    return larger(problem->extents[bracket->label], larger(-bracket->low, bracket->high)) <
           INT32_MAX / 2;
}

bool bracket_is_lone_index(const struct bracket *bracket)
{
    return bracket->index_count == 1 && !bracket->indices->is_subtracted &&
           bracket->factor_count == 0 && bracket->constant == 0;
}

struct number bracket_fill(const struct bracket *bracket, enum value_type type)
{
    return bracket->fill.is_whole ? bracket->fill : number_in_type(bracket->fill.real, type);
}

enum function_id border_function(enum border border)
{
    return border == BORDER_WRAP      ? FUNCTION_REMAINDER
           : border == BORDER_REFLECT ? FUNCTION_REFLECT_INTO
                                      : FUNCTION_CLAMP_INTO;
}

bool problem_has_empty_label(const struct problem *problem)
{
    for (int label = 0; label < problem->label_count; label++)
        if (problem->extents[label] == 0)
            return true;
    return false;
}

bool problem_overwrites_operand(const struct problem *problem)
{
    for (int operand = 0; operand < problem->operand_count; operand++)
        if (problem->operands[operand].overlap != OVERLAP_NONE)
            return true;
    return false;
}

vke_status problem_make_dense(struct arena *arena, const int64_t *extents,
                              struct problem_tensor *tensor)
{
    struct labelled_axis *axes = NULL;
    TRY(ARENA_COPY(arena, axes, tensor->axes, tensor->axis_count));
    int64_t stride = 1;
    for (int index = tensor->axis_count - 1; index >= 0; index--) {
        if (axes[index].stride == 0)
            continue;
        axes[index].stride = stride;
        stride = saturating_product(stride, extents[axes[index].label]);
    }
    tensor->axes = axes;
    tensor->misalignment = 0;
    return VKE_OK;
}

static bool nodes_equal(const struct node *left, const struct node *right, const int *first_equal)
{
    bool equal = left->kind == right->kind && left->function == right->function &&
                 left->slot == right->slot && left->type == right->type &&
                 left->reduction == right->reduction && left->onto == right->onto &&
                 left->number.whole == right->number.whole;
    for (int place = 0; equal && place < left->argument_count; place++)
        equal = first_equal[left->arguments[place]] == first_equal[right->arguments[place]];
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): 0 is not -0 here, and NaN is NaN
    return equal && memcmp(&left->number.real, &right->number.real, sizeof(double)) == 0 &&
           labels_equal(left->folded, right->folded);
}

void formula_find_equal(const struct formula *formula, int *first_equal)
{
    for (int index = 0; index < formula->count; index++) {
        int first = 0;
        while (!nodes_equal(&formula->nodes[first], &formula->nodes[index], first_equal))
            first++;
        first_equal[index] = first;
    }
}

vke_status formula_extract(struct arena *arena, const struct formula *whole, int root,
                           struct formula *formula)
{
    bool *is_needed = NULL;
    int *moved = NULL, count = 0;
    TRY(ARENA_NEW(arena, is_needed, root + 1));
    TRY(ARENA_NEW(arena, moved, root + 1));
    is_needed[root] = true;
    for (int index = root; index >= 0; index--) {
        const struct node *node = &whole->nodes[index];
        is_needed[index] |= node->kind == NODE_RESULT;
        count += is_needed[index];
        for (int place = 0; is_needed[index] && place < node->argument_count; place++)
            is_needed[node->arguments[place]] = true;
    }
    *formula = (struct formula){0};
    TRY(ARENA_NEW(arena, formula->nodes, count));
    for (int index = 0; index <= root; index++) {
        if (!is_needed[index])
            continue;
        struct node *node = &formula->nodes[moved[index] = formula->count++];
        *node = whole->nodes[index];
        for (int place = 0; place < node->argument_count; place++)
            node->arguments[place] = moved[node->arguments[place]];
    }
    return VKE_OK;
}
