// Turns a bound spec into one that asks for gradients too.
#pragma once

#include "einsum/spec/bind.h"

struct gradient_request {
    const struct layout *operands;
    const bool *wanted;             // for each of them
    const struct layout *cotangent; // null for 1
    bool assumes_cotangent;         // instead: a row-major one, if the value has axes
};

// `twin` is the same spec, parsed again and not yet bound. It has one output.
vke_status spec_bind_gradients(struct arena *arena, struct spec *twin,
                               struct gradient_request request, struct bound_spec *bound);
