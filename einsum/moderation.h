// The check that a plan asks for if it `assumes_moderation`.
#pragma once

#include "einsum/tensor.h"

// Whether all real operands are within PLAN_MODERATE_MAGNITUDE, and none has a NaN. It waits.
vke_status check_moderation(int count, vke_tensor *const operands[], bool *are_moderate);
