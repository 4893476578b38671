// A step's regions as GLSL: Total, accumulate(), combine() and evaluate(); see finish.glsl.
#pragma once

#include "runtime/text.h"
#include "shaders/launch.h"

void generate_formula(const struct launch *launch, struct text *source);
