// A plain reference: it evaluates a spec's formula as written, one element at a time and in long
// double, with no planner and no shader. It shares the parser and the binder, which the test
// vectors and tests/einsum/formula_peer.c check against NumPy.
#pragma once

#include "shaders/formula.h"
#include "tests/support/tensors.h"

#include <math.h>

// The row-major result, not yet rounded to its dtype. The caller frees it.
element *reference_einsum(const char *spec, int count, vke_tensor *const operands[]);
// The same as a tensor of the shape and dtype that the binder gives it. `dtype` is what a spec
// without operands computes in.
vke_status reference_tensor(const char *spec, int count, vke_tensor *const operands[],
                            vke_dtype dtype, vke_tensor **result);

static inline bool element_is_nan(element value)
{
    return isnan(creall(value)) || isnan(cimagl(value));
}

// Whether a value is within `tolerance` × max(1, |expected|). NaN matches only NaN, and an infinity
// only itself.
bool element_matches(element actual, element expected, double tolerance);
// Compares a tensor with row-major values, which are first rounded to its dtype.
void expect_elements(const char *what, const vke_tensor *tensor, const element *expected,
                     double tolerance);
// Runs vke_einsum() and compares its result with the reference.
void expect_like_reference(const char *spec, int count, vke_tensor *const operands[],
                           double tolerance);
// The same, where a failure is to name more than the spec.
void expect_named_like_reference(const char *what, const char *spec, int count,
                                 vke_tensor *const operands[], double tolerance);

// reference_functions.c: one function of the table, in a node's type.
element reference_function(enum function_id function, enum value_type type,
                           const element arguments[]);

// reference_random.c: a NODE_RANDOM at a position, and its generator, which
// replaces a counter by random words.
element reference_random(const struct node *node, int64_t position);
void reference_philox(uint64_t seed, uint32_t words[4]);
