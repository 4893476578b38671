// The check that a plan asks for if it has an `operand_bound`.
#pragma once

#include "einsum/tensor.h"

// Whether all real operands are below the bound in magnitude, and none has a NaN. It waits.
vke_status check_moderation(int count, vke_tensor *const operands[], double bound,
                            bool *are_moderate);
