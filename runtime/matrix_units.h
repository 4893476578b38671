// Cooperative matrices. With headers or a glslang too old for them, no device has any.
#pragma once

#include "runtime/vulkan_state.h"

// Sets `matrix` and `matrix_is_slow` in capabilities that are otherwise complete.
void matrix_units_probe(VkInstance instance, struct candidate *candidate);

// Room for what a device that uses them is created with.
struct matrix_features {
    VkPhysicalDeviceSubgroupSizeControlFeaturesEXT size_control;
#ifdef VK_KHR_cooperative_matrix
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices;
#endif
};

struct features;
// Adds them to `features`, if the candidate has matrix units.
void matrix_units_enable(const struct candidate *candidate, struct features *features);

// If the shader uses matrices, makes its stage run in full subgroups of the size that it was
// written for. `size` must live until the pipeline is made.
void matrix_units_prepare_stage(const struct candidate *candidate, const void *spirv, size_t bytes,
                                VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT *size,
                                VkPipelineShaderStageCreateInfo *stage);
