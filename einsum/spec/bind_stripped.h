#pragma once

#include "einsum/spec/bind.h"

// As spec_bind(), for a mantissa and an exponent. Any targets are those two.
vke_status spec_bind_stripped(struct arena *arena, struct spec *spec, const struct request *request,
                              struct bound_spec *bound);
