// A step's regions as GLSL: Total, accumulate(), combine() and evaluate(); see finish.glsl.
#pragma once

#include "runtime/text.h"
#include "shaders/launch.h"

// What the names that belong to each inner fold end in.
static const char *const inner_suffixes[STEP_MAX_INNER] = {"_0", "_1"};

void generate_formula(const struct launch *launch, struct text *source);
