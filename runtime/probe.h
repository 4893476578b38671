// The one place where a device's features, limits and quirks are read.
#pragma once

#include "runtime/capabilities.h"
#include "runtime/status.h"

#include <vulkan/vulkan.h>

// A physical device that meets our baseline.
struct candidate {
    VkPhysicalDevice handle;
    uint32_t queue_family;
    vke_device_info info;
    struct capabilities capabilities;
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t heap;   // that holds tensors
    bool has_budget; // VK_EXT_memory_budget
    int64_t parameter_alignment;
    bool can_ask_full_subgroups; // it has computeFullSubgroups, and that is or will be enabled
    double timestamp_period;     // nanoseconds
    uint32_t timestamp_bits;     // of the queue family; 0 if it has no timestamps
};

// Fills in all but the selector, or says what the device lacks.
vke_status probe_device(VkPhysicalDevice handle, struct candidate *candidate);
// Makes it the candidate's queue family. False if there is no such family, or it cannot compute.
bool probe_queue_family(struct candidate *candidate, uint32_t family);
// Makes `info` agree with capabilities that have changed.
void candidate_update_info(struct candidate *candidate);
