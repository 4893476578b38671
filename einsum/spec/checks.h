// The problems that check the indices of a bracket, and that find the one at fault.
#pragma once

#include "einsum/spec/bind.h"

// Each makes a copy of a bound spec whose one result has no axes. `number` is among its brackets.

// Gives an i32: 1 if every position is within the axis, and otherwise 0.
vke_status check_of_bracket(struct arena *arena, const struct bound_spec *bound, int number,
                            struct bound_spec *check);
// Gives an i64: where the first is that is not, in row-major order along the bracket's labels.
vke_status first_stray_of(struct arena *arena, const struct bound_spec *bound, int number,
                          struct bound_spec *check);
// Gives an i64: the value of one of the bracket's indices at such a place.
vke_status index_value_at(struct arena *arena, const struct bound_spec *bound, int number,
                          int operand, int64_t place, struct bound_spec *check);
