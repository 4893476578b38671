// Cooperative matrices. With headers or a glslang too old for them, no device has any.
#pragma once

#include "runtime/probe.h"

// Sets `matrix` and `matrix_is_slow` in capabilities that are otherwise complete.
void matrix_units_probe(VkInstance instance, struct candidate *candidate);

// If the shader uses matrices, makes its stage run in full subgroups of the size that it was
// written for. `size` must live until the pipeline is made.
void matrix_units_prepare_stage(const struct candidate *candidate, const void *spirv, size_t bytes,
                                VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT *size,
                                VkPipelineShaderStageCreateInfo *stage);
