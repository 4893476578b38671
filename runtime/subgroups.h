// Asking for full subgroups, which Vulkan 1.2 does not otherwise promise.
#pragma once

#include "runtime/probe.h"

// If the shader uses subgroups, and the device and the size of its workgroup allow it, makes its
// stage run in full ones. `size` must live until the pipeline is made.
void subgroups_prepare_stage(const struct candidate *candidate, const void *spirv, size_t bytes,
                             VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT *size,
                             VkPipelineShaderStageCreateInfo *stage);
