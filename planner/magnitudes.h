// How large and how small the values of a problem's formula may be, given that much of its
// operands.
#pragma once

#include "planner/intervals.h"
#include "planner/problem.h"

// Each element of a real operand is 0, or has a magnitude from `floor` up to `bound`. Nothing is
// known of them if the bound is 0.
struct moderation {
    double floor, bound;
};

struct magnitudes {
    struct bounds bounds;
    // Of those values that are finite and not 0. `most` also holds for any part of a product.
    double least, most;
    double spacing; // they are multiples of this power of two, unless it is 0
};

// Of any node but an index, given the bounds of those before it.
struct bounds bound_in_problem(const struct problem *problem, const struct node *node,
                               const struct bounds *bounds, double operand_bound);

// For each node.
vke_status find_magnitudes(struct arena *arena, const struct problem *problem,
                           struct moderation moderation, struct magnitudes **magnitudes);

// Of a real type. Magnitudes from the inverse of this up to it are normal, and so are their
// inverses.
static inline double normal_limit(enum value_type type)
{
    return type == TYPE_F64 ? 0x1p1022 : 0x1p126;
}
