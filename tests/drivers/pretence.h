// Has the driver describe itself as another would.
#pragma once

#include "tests/drivers/wrap.h"
#include "tests/support/device.h"

// Fields that are left zero change nothing.
struct pretence {
    VkPhysicalDeviceType type;
    VkDriverId driver;
    const char *driver_info;
    uint32_t subgroup_size;
    uint64_t max_buffer_bytes;
    const char *added_extension; // listed, but not passed on when a device is made
    const char *hidden_extension;
};

extern struct pretence pretence;
// Whether the last device was made with the added extension.
extern bool enables_added_extension;

// Without the validation layer, which would see through the pretence.
vke_device *open_pretender(void);
