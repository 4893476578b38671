// The Vulkan instance, and listing and selecting its devices.
#pragma once

#include "runtime/device.h"
#include "runtime/probe.h"

struct instance {
    VkInstance handle;
    VkDebugUtilsMessengerEXT messenger;
};

vke_status instance_create(const struct device_options *options, struct instance *instance);
void instance_destroy(const struct instance *instance);
vke_status instance_select(const struct instance *instance, const char *selector,
                           struct candidate *selected);
