// What each node of a problem's formula depends on, by which masks are known.
#pragma once

#include "planner/problem.h"

// A node has the latest of its arguments'.
enum origin { FROM_NUMBERS, FROM_POSITIONS, FROM_COMPARED_POSITIONS, FROM_DATA };

vke_status find_origins(struct arena *arena, const struct formula *formula, enum origin **origins);
