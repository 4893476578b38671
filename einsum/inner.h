// The einsums by which a sliced run stages, combines and stores. They are never sliced themselves,
// and are queued on the condition of the run that they serve.
#pragma once

#include "einsum/dispatch.h"

vke_status run_inner(const struct run *run, const char *spec, int count,
                     vke_tensor *const operands[], vke_tensor *target);
// Into a mantissa and an exponent, which overlap no operand.
vke_status run_inner_stripped(const struct run *run, const char *spec, int count,
                              vke_tensor *const operands[], vke_tensor *const targets[2]);
vke_status copy_into(const struct run *run, vke_tensor *source, vke_tensor *target);
// With what the reduction gives for no elements.
vke_status fill_neutral(const struct run *run, enum reduction_id reduction, vke_tensor *result);
