#include "runtime/subgroups.h"

// From the SPIR-V specification.
enum {
    HEADER_WORDS = 5,
    OP_EXECUTION_MODE = 16,
    OP_CAPABILITY = 17,
    OP_FUNCTION = 54,
    MODE_LOCAL_SIZE = 17,
    CAPABILITY_SUBGROUPS = 61, // GroupNonUniform, which the next seven refine
    CAPABILITY_SUBGROUPS_LAST = 68,
    CAPABILITY_MATRICES = 6022,
};

struct declarations {
    bool uses_subgroups, uses_matrices;
    uint32_t workgroup_size;
};

// An instruction's first word is its count of words above its opcode.
static struct declarations read_declarations(const uint32_t *words, size_t count)
{
    struct declarations found = {0};
    for (size_t at = HEADER_WORDS, length = 0; at < count; at += length) {
        uint32_t opcode = words[at] & 0xFFFF;
        length = words[at] >> 16;
        if (opcode == OP_FUNCTION || length == 0 || length > count - at)
            break;
        if (opcode == OP_CAPABILITY && length > 1) {
            uint32_t capability = words[at + 1];
            found.uses_matrices |= capability == CAPABILITY_MATRICES;
            found.uses_subgroups |=
                capability >= CAPABILITY_SUBGROUPS && capability <= CAPABILITY_SUBGROUPS_LAST;
        }
        if (opcode == OP_EXECUTION_MODE && length > 3 && words[at + 2] == MODE_LOCAL_SIZE)
            found.workgroup_size = words[at + 3];
    }
    return found;
}

void subgroups_prepare_stage(const struct candidate *candidate, const void *spirv, size_t bytes,
                             VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT *size,
                             VkPipelineShaderStageCreateInfo *stage)
{
    uint32_t lanes = (uint32_t)candidate->capabilities.subgroup_size;
    struct declarations shader = read_declarations(spirv, bytes / sizeof(uint32_t));
    if (!candidate->can_ask_full_subgroups || !candidate->capabilities.full_subgroups ||
        !(shader.uses_subgroups || shader.uses_matrices) || shader.workgroup_size % lanes != 0)
        return;
    // Before SPIR-V 1.6 this alone also fixes their size, at the one that the device reports.
    stage->flags |= VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT;
    if (!shader.uses_matrices)
        return;
    // Shaders with matrices are written for that size, so they leave no room for a driver's own
    // settings to change it.
    *size = (VkPipelineShaderStageRequiredSubgroupSizeCreateInfoEXT){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT,
        .requiredSubgroupSize = lanes};
    stage->pNext = size;
}
