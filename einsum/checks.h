// Checks of arguments that several entry points share.
#pragma once

#include "einsum/tensor.h"

vke_status check_operand_count(int count);
// Checks the operands and the target, which may be null, and finds the device that all are on.
vke_status check_tensors(int count, vke_tensor *const operands[], const vke_tensor *target,
                         vke_device **device);
// That there is an array, of a count that a spec can have.
vke_status check_result_array(int count, vke_tensor *const results[]);
// Checks tensors to write several results into. `targets` has room for SPEC_MAX_RESULTS.
vke_status copy_targets(int count, vke_tensor *const given[], vke_tensor *targets[]);
// Copies a struct that starts with its size, and may be older and shorter than ours.
vke_status read_sized_struct(const void *given, void *own, size_t own_bytes, const char *name);
