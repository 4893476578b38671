// `vulkan matrix gradient`, which einsum.c lists with the other commands that take a spec.
#pragma once

#include "commands/operands.h"

bool run_gradient(struct call *call, struct value *result);
// Runs a plan that has gradients on a cotangent of zeros, and drops the results.
bool try_gradient_plan(struct call *call, vke_plan *plan, const struct operands *operands,
                       const vke_run_params *params);
