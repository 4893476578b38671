// What the arithmetic commands share with the operators and with `reduce`.
#pragma once

#include "commands/library.h"

// `right` is a number, or an operand of a shape that broadcasts with that of `left`.
bool apply_to_number(struct call *call, vke_tensor *left, vke_arithmetic arithmetic,
                     vke_scalar right, struct value *result);
bool apply_to_tensor(struct call *call, vke_tensor *left, vke_arithmetic arithmetic,
                     vke_tensor *right, struct value *result);
// Checks the formula in the first argument. `example` shows one, to those who gave a closure.
bool check_formula(struct call *call, const char *example);
// Runs "subscripts; formula". A formula that is only a function's name is applied to `a`.
bool run_formula(struct call *call, const char *subscripts, int count, vke_tensor *const operands[],
                 vke_tensor **result);
