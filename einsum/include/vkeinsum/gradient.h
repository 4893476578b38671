// Gradients: the value of a spec and its derivative by each operand, from one run.
// docs/gradients.md is the guide. Include <vkeinsum.h>, not this file.
#ifndef VKEINSUM_GRADIENT_H
#define VKEINSUM_GRADIENT_H

#ifdef __cplusplus
extern "C" {
#endif

// Gives what vke_einsum() does in `*value`, and in `gradients[N]` the gradient by operand N of that
// value weighted by `cotangent`. The spec has one output, and that is not of integers.
//
// - `cotangent` has the value's shape, and is converted to its dtype. It may be NULL, for 1, where
//   the value has no axes.
// - `wanted` says for each operand whether to give its gradient. NULL: all that are not integers.
// - `gradients` has room for `count`. Each is new and row-major, with its operand's shape and
// dtype,
//   or NULL if it was not wanted. If the call fails, all are NULL.
VKE_API vke_status vke_einsum_gradient(const char *spec, int count, vke_tensor *const operands[],
                                       vke_tensor *cotangent, const bool *wanted,
                                       vke_tensor **value, vke_tensor *gradients[]);

// The same, for a plan with `gives_gradients`. Such a plan runs in no other way. Its results are
// the value and then the wanted gradients, and those of ranges of slices add up. A plan whose
// slices do not combine by adding refuses a range.
VKE_API vke_status vke_plan_run_gradient(vke_plan *plan, int count, vke_tensor *const operands[],
                                         vke_tensor *cotangent, const vke_run_params *params,
                                         vke_tensor **value, vke_tensor *gradients[]);

#ifdef __cplusplus
}
#endif

#endif
