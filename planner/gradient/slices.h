// How the gradients of slices make up the whole's. Along kept labels, and under a sum, they add up.
// Under max, min and logsumexp each has a weight, which is one number only if the value is.
#pragma once

#include "planner/problem.h"

static inline bool gradient_weighs_slices(const struct problem *problem)
{
    const struct node *root = formula_root(&problem->formula);
    return problem->gradient_of && root->kind == NODE_REDUCTION &&
           reductions[root->reduction].distributes_over == FUNCTION_ADD &&
           problem_result_size(problem, 0) == 1;
}
