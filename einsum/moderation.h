// The check that a plan asks for if it has an `operand_bound`.
#pragma once

#include "einsum/tensor.h"
#include "planner/plan.h"

// Whether all real operands are within the plan's bound and floor, and none has a NaN. It waits.
vke_status check_moderation(int count, vke_tensor *const operands[], const struct plan *plan,
                            bool *are_moderate);
// The same without a wait. It makes two conditions for runs: that the operands are moderate, and
// that they are not. They must be released even if this fails.
vke_status queue_moderation_check(int count, vke_tensor *const operands[], const struct plan *plan,
                                  vke_tensor *conditions[2]);
