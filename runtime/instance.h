// The process's one Vulkan instance. It is kept between uses, and devices are made and destroyed
// one at a time, as NVIDIA's driver has faults with anything else.
#pragma once

#include "runtime/device.h"
#include "runtime/probe.h"

// Finds the usable devices, best first. On success there is at least one, and they are valid until
// instance_release(). The caller frees `*found` either way. `options` may be null.
vke_status instance_hold(const struct device_options *options, struct candidate **found,
                         int *count);
vke_status instance_create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                  VkDevice *device);
// First destroys the device, unless that is null.
void instance_release(VkDevice device);

// The next use makes a new one. So it does in the child of a fork.
void instance_destroy_if_idle(void);
