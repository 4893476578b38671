// The compile-time half of a launch: its template, filled in. No size, stride or constant goes into
// the text, and nothing that the user wrote.
#pragma once

#include "runtime/text.h"
#include "shaders/launch.h"

vke_status generate_shader(const struct launch *launch, const struct capabilities *capabilities,
                           struct text *source);
// Appends bytes that are equal only for launches with the same shader, in far less time.
void generate_key(const struct launch *launch, struct text *key);
