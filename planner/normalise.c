#include "planner/schedule.h"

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

    struct node *only = step->formula.nodes;
    if (step->formula.count == 1 && only->kind == NODE_OPERAND &&
        step->tensors[0].type == step->tensors[1].type &&
        step->tensors[1].storage != STORAGE_POSITIONS)
        only->type = step->tensors[0].type = step->tensors[1].type =
            type_bits(step->tensors[0].type);
}
