// What factoring.c and exponentials.c ask of a term over pairs, which is far larger than the
// tensors that it is made of.
#pragma once

#include "planner/graph/lowering.h"

// Whether a term of `size` elements would use each of so many several times.
static inline bool is_narrow_in(double elements, double size)
{
    enum { LEAST_REUSE = 4 };
    return LEAST_REUSE * elements <= size;
}

static inline double size_of_value(const struct graph *graph, int value)
{
    return labels_size(graph->values[value].labels, graph->problem->extents);
}

static inline double size_of_node(const struct lowering *lowering, int index)
{
    return size_of_value(lowering->graph, lowered_of(lowering, index)->value);
}

// Whether the problem lets a real term of this size be said in another way.
bool may_be_factored(const struct problem *problem, double size);
// Whether the node may, and is over pairs.
bool is_over_pairs(const struct lowering *lowering, int index);
// Whether all factors of the value are far smaller than a term of this size.
bool has_narrow_factors(const struct graph *graph, int value, double size);

// Sets the lowering's `magnitudes`.
vke_status know_magnitudes(struct lowering *lowering);
// Whether a node's factors may be multiplied in any order, and summed as often as `whole` has
// elements.
bool stays_finite(const struct lowering *lowering, int index, int whole);
// Returns `holds`. If that is false, the node takes so many more instructions for each element,
// which are counted in the graph's `forgone`.
bool magnitudes_allow(struct lowering *lowering, bool holds, int index, int weight, int correcting);

// Replaces `*value` by its product with `other`. A network may take that apart if it `is_loose`.
vke_status multiply_factors(struct graph *graph, int other, bool is_loose, int *value);

// exponentials.c: replaces `*value`, that of a node exp(x), by a product where it can.
vke_status factor_exponential(struct lowering *lowering, int index, int *value);
