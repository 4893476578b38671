// The einsums by which a sliced run stages, combines and stores. They are never sliced themselves.
#pragma once

#include "einsum/tensor.h"

vke_status run_inner(const char *spec, int count, vke_tensor *const operands[], vke_tensor *target);
// Into a mantissa and an exponent, which overlap no operand.
vke_status run_inner_stripped(const char *spec, int count, vke_tensor *const operands[],
                              vke_tensor *const targets[2]);
vke_status copy_into(vke_tensor *source, vke_tensor *target);
// With what the reduction gives for no elements.
vke_status fill_neutral(enum reduction_id reduction, vke_tensor *result);
