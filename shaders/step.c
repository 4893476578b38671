#include "shaders/step.h"

#include "runtime/numbers.h"

static int find_kind(const struct formula *formula, enum node_kind kind)
{
    for (int index = 0; index < formula->count; index++)
        if (formula->nodes[index].kind == kind)
            return index;
    return -1;
}

int formula_find_fold(const struct formula *formula)
{
    return find_kind(formula, NODE_REDUCTION);
}

int formula_find_spread(const struct formula *formula)
{
    return find_kind(formula, NODE_SPREAD);
}

static int end_of_finish(const struct formula *formula)
{
    int spread = formula_find_spread(formula);
    return spread < 0 ? formula->count : spread;
}

static unsigned tensors_of_range(const struct formula *formula, int start, int end)
{
    unsigned tensors = 0;
    for (int index = start; index < end; index++)
        if (formula->nodes[index].kind == NODE_OPERAND)
            tensors |= 1U << formula->nodes[index].slot;
    return tensors;
}

unsigned formula_body_tensors(const struct formula *formula)
{
    return tensors_of_range(formula, 0, formula_find_fold(formula));
}

unsigned formula_spread_tensors(const struct formula *formula)
{
    int spread = formula_find_spread(formula);
    return spread < 0 ? 0 : 1U | tensors_of_range(formula, spread, formula->count);
}

bool formula_sums_products(const struct formula *formula)
{
    int fold = formula_find_fold(formula);
    if (fold < 0 || reductions[formula->nodes[fold].reduction].combine != FUNCTION_ADD)
        return false;
    const struct node *body = &formula->nodes[formula->nodes[fold].arguments[0]];
    return body->kind == NODE_FUNCTION && body->function == FUNCTION_MULTIPLY;
}

struct weights formula_weights(const struct formula *formula, bool divides_exactly)
{
    struct weights weights = {0};
    int fold = formula_find_fold(formula), spread = end_of_finish(formula);
    for (int index = 0; index < formula->count; index++) {
        int *region = index <= fold    ? &weights.body
                      : index < spread ? &weights.finish
                                       : &weights.spread;
        if (index != fold || !formula_sums_products(formula))
            *region += node_weight(&formula->nodes[index], divides_exactly);
    }
    return weights;
}

int64_t step_size(const struct step *step, bool is_folded)
{
    int64_t size = 1;
    for (int index = 0; index < step->axis_count; index++)
        if (step->axes[index].is_folded == is_folded)
            size = saturating_product(size, step->axes[index].extent);
    return size;
}

int64_t step_tensor_size(const struct step *step, int tensor)
{
    int64_t size = 1;
    for (int index = 0; index < step->axis_count; index++)
        if (step->axes[index].strides[tensor] != 0)
            size = saturating_product(size, step->axes[index].extent);
    return size;
}

bool axis_is_faster(const struct step_axis *axis, const struct step_axis *other, int tensor)
{
    int64_t stride = magnitude(axis->strides[tensor]), rival = magnitude(other->strides[tensor]);
    return stride != 0 && (rival == 0 || stride < rival);
}

bool axes_merge(struct step_axis *fast, const struct step_axis *slow)
{
    int64_t extent = saturating_product(fast->extent, slow->extent);
    if (fast->is_folded != slow->is_folded || extent == INT64_MAX)
        return false;
    for (int tensor = 0; tensor < STEP_MAX_TENSORS; tensor++)
        if (saturating_product(fast->strides[tensor], fast->extent) != slow->strides[tensor])
            return false;
    fast->extent = extent;
    return true;
}

struct reach axes_reach(const struct step_axis *axes, int count, int tensor)
{
    struct reach reach = {0, 0};
    for (int index = 0; index < count; index++) {
        int64_t distance = axes[index].strides[tensor] * (axes[index].extent - 1);
        *(distance < 0 ? &reach.low : &reach.high) += distance;
    }
    return reach;
}
