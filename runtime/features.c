#include "runtime/features.h"

#include <stdlib.h>
#include <string.h>

// A driver that lists it, such as MoltenVK, must have it enabled. We use nothing that it can
// withhold. The name is only in Vulkan's provisional header.
#define PORTABILITY_SUBSET "VK_KHR_portability_subset"

bool has_extension(VkPhysicalDevice device, const char *name)
{
    uint32_t count = 0;
    if (vkEnumerateDeviceExtensionProperties(device, NULL, &count, NULL) != VK_SUCCESS || !count)
        return false;
    VkExtensionProperties *extensions = calloc(count, sizeof *extensions);
    bool is_found = false;
    if (extensions &&
        vkEnumerateDeviceExtensionProperties(device, NULL, &count, extensions) >= VK_SUCCESS)
        for (uint32_t index = 0; index < count; index++)
            is_found |= strcmp(extensions[index].extensionName, name) == 0;
    free(extensions);
    return is_found;
}

void read_extension(VkPhysicalDevice handle, const char *name, void *properties)
{
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, properties};
    if (has_extension(handle, name))
        vkGetPhysicalDeviceProperties2(handle, &all);
}

static void enable(struct features *features, const char *extension)
{
    features->extensions[features->extension_count++] = extension;
}

void features_choose(const struct candidate *candidate, struct features *features)
{
    const struct capabilities *capabilities = &candidate->capabilities;
    *features = (struct features){
        .chain = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                  .pNext = &features->version11,
                  .features = {.shaderFloat64 = capabilities->float64,
                               .shaderInt64 = capabilities->int64,
                               .shaderInt16 = capabilities->int16}},
        .version11 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                      .pNext = &features->version12,
                      .storageBuffer16BitAccess = capabilities->storage16},
        .version12 = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                      .shaderFloat16 = capabilities->converts_to_f16,
                      .bufferDeviceAddress = VK_TRUE,
                      .timelineSemaphore = VK_TRUE},
    };
    if (capabilities->import_alignment > 0)
        enable(features, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME);
    if (candidate->has_budget)
        enable(features, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
    if (has_extension(candidate->handle, PORTABILITY_SUBSET))
        enable(features, PORTABILITY_SUBSET);
    if (!candidate->can_ask_full_subgroups)
        return;
    features->version12.pNext = &features->size_control;
    features->size_control = (VkPhysicalDeviceSubgroupSizeControlFeaturesEXT){
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES_EXT,
        .computeFullSubgroups = VK_TRUE};
    enable(features, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME);
#ifdef VK_KHR_cooperative_matrix
    if (capabilities->matrix.rows == 0)
        return;
    features->version12.shaderFloat16 = features->version12.vulkanMemoryModel = VK_TRUE;
    // With that model, the atomics that store bytes need this too.
    features->version12.vulkanMemoryModelDeviceScope = VK_TRUE;
    features->size_control.subgroupSizeControl = VK_TRUE;
    features->size_control.pNext = &features->matrices;
    features->matrices = (VkPhysicalDeviceCooperativeMatrixFeaturesKHR){
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR,
        .cooperativeMatrix = VK_TRUE};
    enable(features, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME);
#endif
#ifdef VK_KHR_shader_bfloat16
    if (!capabilities->matrix_takes_bf16)
        return;
    features->matrices.pNext = &features->bf16;
    features->bf16 = (VkPhysicalDeviceShaderBfloat16FeaturesKHR){
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_BFLOAT16_FEATURES_KHR,
        .shaderBFloat16Type = VK_TRUE, .shaderBFloat16CooperativeMatrix = VK_TRUE};
    enable(features, VK_KHR_SHADER_BFLOAT16_EXTENSION_NAME);
#endif
}
