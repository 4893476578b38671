// Specs whose inputs have letters only, with their extents as text, such as "i=2 j=300".
#pragma once

#include "einsum/spec/bind.h"

// Row-major layouts for the spec's operands, in the arena.
vke_status letters_to_layouts(struct arena *arena, const char *spec, const char *sizes,
                              vke_dtype dtype, struct layout **layouts, int *count);
// Binds such a spec. `target` may be null.
vke_status letters_bind(struct arena *arena, const char *spec, const struct layout *layouts,
                        int count, const struct layout *target, struct bound_spec *bound);
