// A step's regions as GLSL: Total, accumulate(), combine() and evaluate(); see finish.glsl.
#pragma once

#include "runtime/text.h"
#include "shaders/launch.h"

// What the names that belong to each inner fold end in.
static inline const char *inner_suffix(int inner)
{
    _Static_assert(STEP_MAX_INNER == 2, "each inner fold has a suffix");
    return inner == 0 ? "_0" : "_1";
}

void generate_formula(const struct launch *launch, struct text *source);
