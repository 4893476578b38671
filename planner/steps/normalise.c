#include "planner/steps/split.h"

static void remove_axis(struct step *step, int index)
{
    step->axes[index] = step->axes[--step->axis_count];
}

static bool merge_one_pair(struct step *step)
{
    for (int fast = 0; fast < step->axis_count; fast++) {
        for (int slow = 0; slow < step->axis_count; slow++) {
            if (fast != slow && axes_merge(&step->axes[fast], &step->axes[slow])) {
                remove_axis(step, slow);
                return true;
            }
        }
    }
    return false;
}

void step_normalise(struct step *step)
{
    for (int index = step->axis_count - 1; index >= 0; index--)
        if (step->axes[index].extent == 1)
            remove_axis(step, index);
    while (merge_one_pair(step))
        ;

    struct node *only = step->finish.nodes;
    if (step->kind == STEP_MAP && step->finish.count == 1 && only->kind == NODE_OPERAND &&
        step->tensors[0].type == step->tensors[1].type && tensor_has_memory(&step->tensors[1]) &&
        type_facts[only->type].bytes <= type_facts[TYPE_BITS128].bytes)
        only->type = step->tensors[0].type = step->tensors[1].type =
            type_bits(step->tensors[0].type);
}

static bool folds_along_runs(const struct step *step, int tensor)
{
    for (const struct step_axis *axis = step->axes; axis < step->axes + step->axis_count; axis++)
        if (axis->is_folded && magnitude(axis->strides[tensor]) == 1)
            return true;
    return false;
}

void step_sort_axes(struct step *step)
{
    enum { WEIGHT_OF_RUNS = 4 }; // which a split of their axis would cut short
    int input = 0;
    double widest = -1;
    unsigned folded_tensors = step_folded_tensors(step);
    for (int tensor = step->result_count; tensor < step->tensor_count; tensor++) {
        struct reach reach = axes_reach(step->axes, step->axis_count, tensor);
        double width = ((double)reach.high - (double)reach.low) *
                       (tensor_is_strided(&step->tensors[tensor]) && folds_along_runs(step, tensor)
                            ? WEIGHT_OF_RUNS
                            : 1);
        if (folded_tensors >> tensor & 1 && width > widest) {
            input = tensor;
            widest = width;
        }
    }
    for (int index = 0; index < step->axis_count; index++)
        step->axes[index].group = step->axes[index].is_folded;
    axes_sort(step->axes, step->axis_count, (const int[]){0, input});
}
