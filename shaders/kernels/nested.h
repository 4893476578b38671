// What the kernels for a STEP_NESTED share.
#pragma once

#include "shaders/kernels/arrange.h"

// A kept axis that the inner folds lack, so that one of their values serves all of it.
static inline bool nested_axis_is_width(const struct step *step, const struct step_axis *axis)
{
    return !axis->is_folded && !axis_moves(axis, step_inner_tensors(step));
}

// Bits: the inputs that stay the same along the folded axes.
static inline unsigned nested_fixed_tensors(const struct step *step)
{
    unsigned fixed = ~0U;
    for (int index = 0; index < step->axis_count; index++)
        for (int tensor = 0; step->axes[index].is_folded && tensor < step->tensor_count; tensor++)
            fixed &= ~((unsigned)(step->axes[index].strides[tensor] != 0) << tensor);
    return fixed & ((1U << step->tensor_count) - 2);
}

// For running_softmax.glsl.
static inline void nested_define_softmax(struct launch *launch)
{
    launch_define(launch, "WEIGHS_BY_SOFTMAX", launch->step->weighs_by_softmax);
    while ((int64_t)1 << launch->numbers[3] < step_size(launch->step, true))
        launch->numbers[3]++;
}
