// A formula such as abs(sum(...))^2 is one reduction and a finish: functions of it and of numbers.
// The reduction's labels can be sliced if the finish waits until a tile has been added up.
#pragma once

#include "planner/problem.h"

// The node of that reduction, or -1 unless the formula is of this form.
int finish_find_fold(const struct formula *formula);
// The spec that makes the formula's result of the fold's.
vke_status finish_write_spec(struct arena *arena, const struct formula *formula, const char **spec);
