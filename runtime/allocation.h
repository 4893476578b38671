// Obtaining memory of the right type from the driver.
#pragma once

#include "runtime/parts.h"

enum memory_use { MEMORY_TENSORS, MEMORY_PARAMETERS, MEMORY_STAGING };

// One allocation from the driver, with a buffer that spans it.
struct allocation {
    VkDeviceMemory memory;
    VkBuffer handle;
    bool is_callers;       // then there is no `memory`, and nothing to destroy
    unsigned char *mapped; // null where the host cannot, or should not, touch it
    void *pages;           // that were mapped for `memory` to be imported from, and go with it
    size_t pages_bytes;
    // How shaders reach it, if it is for tensors.
    VkDeviceAddress address;
    VkBufferView texels;
};

vke_status allocation_check_size(const struct device *device, int64_t bytes);
// Asks the driver how much more the process may have of the tensors' heap. Negative if it is beyond
// its budget, and the whole heap if the driver keeps none.
int64_t allocation_headroom(const struct device *device);
// These leave nothing to destroy if they fail.
vke_status allocation_create(struct device *device, enum memory_use use, int64_t bytes,
                             struct allocation *allocation);
vke_status allocation_import(struct device *device, const void *address, int64_t bytes,
                             struct allocation *allocation);
void allocation_destroy(struct device *device, struct allocation *allocation);
