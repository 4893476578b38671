#pragma once

#include "tests/gpu/trace/routine.h"

// Compiles GLSL as the library does, and leaves its pruned routine in the arena.
vke_status routine_from_glsl(struct arena *arena, const char *source,
                             struct routine_options options, struct routine *routine);
