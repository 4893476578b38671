// Which device and dtype a new matrix gets. A device stays open from its first use on.
#pragma once

#include "commands/library.h"

struct placement {
    vke_device *device;
    vke_dtype dtype;
};

// --device, else `device` in $env.config.plugins.vulkan_matrix, else $env.VKE_DEVICE, else the
// best.
bool choose_device(struct call *call, vke_device **device);
// The dtype is --dtype, else `dtype` in the configuration, else f64.
bool choose_placement(struct call *call, struct placement *placement);
struct placement placement_of(const vke_tensor *tensor);
const char *device_selector(const vke_tensor *tensor);
bool complete_device(struct call *call, struct value *choices);
void devices_close(void);
