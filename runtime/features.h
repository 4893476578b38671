// The features and extensions that a logical device is created with.
#pragma once

#include "runtime/probe.h"

enum { FEATURES_MAX_EXTENSIONS = 8 };

// Points into itself, so it cannot be copied.
struct features {
    VkPhysicalDeviceFeatures2 chain; // its `pNext` leads through the structs below
    VkPhysicalDeviceVulkan11Features version11;
    VkPhysicalDeviceVulkan12Features version12;
    VkPhysicalDeviceSubgroupSizeControlFeaturesEXT size_control;
#ifdef VK_KHR_cooperative_matrix
    VkPhysicalDeviceCooperativeMatrixFeaturesKHR matrices;
#endif
#ifdef VK_KHR_shader_bfloat16
    VkPhysicalDeviceShaderBfloat16FeaturesKHR bf16;
#endif
    const char *extensions[FEATURES_MAX_EXTENSIONS];
    uint32_t extension_count;
};

// What must be enabled for the candidate's capabilities to hold.
void features_choose(const struct candidate *candidate, struct features *features);

// False too if the list cannot be read, as every extension is optional.
bool has_extension(VkPhysicalDevice device, const char *name);
// Fills in a chain of the extension's properties, or leaves it alone if the device lacks that.
void read_extension(VkPhysicalDevice handle, const char *name, void *properties);
