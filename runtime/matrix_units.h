// Cooperative matrices. With headers or a glslang too old for them, no device has any.
#pragma once

#include "runtime/probe.h"

// Sets `matrix` and `matrix_is_slow` in capabilities that are otherwise complete.
void matrix_units_probe(VkInstance instance, struct candidate *candidate);
