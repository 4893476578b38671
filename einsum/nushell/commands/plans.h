// What the commands that take a spec share: from their flags to a plan, held until the call ends.
#pragma once

#include "commands/operands.h"

// Whether a flag asks for more than the default plan.
bool needs_plan(const struct call *call);
bool plan_operands(struct call *call, const struct operands *operands, bool gives_gradients,
                   vke_plan **plan);
// From --shapes.
bool plan_shapes(struct call *call, const struct value *flag, bool gives_gradients,
                 vke_plan **plan);
// Which of `count` operands --of picks, or null if that is not given.
bool read_wanted(struct call *call, int count, const bool **wanted);
// As spec_succeeded(), for a run of the call's spec.
bool run_succeeded(struct call *call, vke_status status, const struct operands *operands);
