// GLSL to SPIR-V. All of glslang is behind this.
#pragma once

#include "runtime/status.h"

// Names the compiler and its settings, for keys of what it compiled.
extern const char compiler_signature[];
// Whether it knows GL_KHR_cooperative_matrix.
extern const bool compiler_has_matrices;
// And GL_EXT_bfloat16.
extern const bool compiler_has_bf16;

// Compiles a compute shader for Vulkan 1.2. The caller frees `*spirv`.
vke_status compile_glsl(const char *source, void **spirv, size_t *bytes);
