// A request is what to compute: the spec or the labels of a vke_plan_params, and its count of
// operands. It needs the ranks, shapes and dtypes too only where it has labels or is given no
// tensors.
#pragma once

#include "einsum/tensor.h"

// What the caller expects back.
struct destination {
    int count; // of results, or 0 for as many as the spec has
    vke_tensor *const
        *targets; // to write them into, or null. Of several, none overlaps an operand.
    // For gradients, or null for 1. With a count of 0, a value that has axes gets a row-major one.
    const struct layout *cotangent;
};

// Checks it, and keeps all of that in the arena.
vke_status request_copy(struct arena *arena, const vke_plan_params *given, vke_plan_params *copy);
// Applies it to checked tensors, or with null `operands` to row-major ones.
vke_status request_bind(struct arena *arena, const vke_plan_params *request,
                        vke_tensor *const operands[], struct destination destination,
                        struct bound_spec *bound);
// Tells apart all that request_bind() does, but for requests that differ only in their labels.
vke_status request_digest(const vke_plan_params *request, vke_tensor *const operands[],
                          struct destination destination, struct digest *digest);

static inline vke_plan_params request_of(const char *spec, int count)
{
    return (vke_plan_params){.spec = spec, .operand_count = count};
}
