#include "planner/steps/handover.h"

#include "runtime/numbers.h"

int64_t lay_out_like(const struct step *step, unsigned tensors, uint64_t slow, int64_t *strides)
{
    int64_t size = 1;
    for (int turn = 0; turn < 4; turn++) {
        for (int index = 0; index < step->axis_count; index++) {
            const struct step_axis *axis = &step->axes[index];
            if (2 * (int)(slow >> index & 1) + !axis->is_folded != turn)
                continue;
            strides[index] = axis_moves(axis, tensors) ? size : 0;
            size = saturating_product(size, strides[index] ? axis->extent : 1);
        }
    }
    return size;
}

void handover_place(struct step *step, int slot, const struct handover *handover)
{
    step->tensors[slot] = handover->tensor;
    for (int index = 0; index < step->axis_count; index++)
        step->axes[index].strides[slot] = handover->strides[index];
}

void handover_read(struct step *step, struct node *node, const struct handover *handover)
{
    *node = (struct node){NODE_OPERAND, handover->tensor.type, .slot = step->tensor_count++};
    handover_place(step, node->slot, handover);
}
