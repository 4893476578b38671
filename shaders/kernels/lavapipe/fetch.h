// Having a workgroup bring its part of an input into the cache before it starts: see fetch.glsl.
#pragma once

#include "shaders/kernels/lavapipe/traffic.h"

// Adds the macros, and the group of blocks that cover the innermost part of the nest. Tensor 0
// stands for none.
void launch_add_fetch(struct launch *launch, const struct nest *part, int tensor);
