// The compile-time half of a launch: its template, filled in. No size, stride or constant goes into
// the text, and nothing that the user wrote.
#pragma once

#include "runtime/text.h"
#include "shaders/launch.h"

vke_status generate_shader(const struct launch *launch, const struct capabilities *capabilities,
                           struct text *source);

// generate_formula.c: Total, accumulate(), combine() and evaluate(); see finish.glsl.
void generate_formula(const struct launch *launch, struct text *source);
