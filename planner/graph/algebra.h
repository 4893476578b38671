// Rewrites a formula so that more of it is networks, whose order is free. What the user scaled in
// parentheses stays together, and no power or product of sums is multiplied out, as that cancels.
#pragma once

#include "planner/order/order.h"
#include "planner/problem.h"

// Gives the problem's own formula where the `rewriting` changes nothing, and else one in the arena.
vke_status rewrite_formula(struct arena *arena, const struct problem *problem,
                           enum rewriting rewriting, struct formula *formula);
