// What the kernels for a STEP_NESTED share.
#pragma once

#include "shaders/kernels/arrange.h"

// A kept axis that the inner folds lack, so that one of their values serves all of it.
static inline bool nested_axis_is_width(const struct step *step, const struct step_axis *axis)
{
    return !axis->is_folded && !axis_moves(axis, step_inner_tensors(step));
}

// For running_softmax.glsl.
static inline void nested_define_softmax(struct launch *launch)
{
    launch_define(launch, "WEIGHS_BY_SOFTMAX", launch->step->weighs_by_softmax);
    while ((int64_t)1 << launch->numbers[3] < step_size(launch->step, true))
        launch->numbers[3]++;
}
