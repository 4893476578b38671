#include "shaders/kernels/permute.h"

unsigned crossing_inputs(const struct step *step, int *largest)
{
    int along = fastest_axis(step, 0);
    unsigned inputs = 0;
    for (int tensor = 1; along >= 0 && tensor < step->tensor_count; tensor++)
        if (tensor_is_strided(&step->tensors[tensor]) && step->axes[along].strides[tensor] != 0 &&
            fastest_axis(step, tensor) != along)
            inputs |= 1U << tensor;
    *largest = step_largest_tensor(step, inputs);
    return inputs;
}

void take_fastest_axes(const struct step *step, int tensor, int64_t size, uint64_t *taken,
                       struct group *group)
{
    while (group_size(group) < size) {
        int next = -1;
        for (int index = 0; index < step->axis_count; index++)
            if (!(*taken >> index & 1) &&
                (next < 0 || axis_is_faster(&step->axes[index], &step->axes[next], tensor)))
                next = index;
        if (next < 0)
            return;
        group->axes[group->rank++] = step->axes[next];
        *taken |= (uint64_t)1 << next;
    }
}
