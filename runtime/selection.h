// Listing devices, and finding the one that a selector names.
#pragma once

#include "runtime/instance.h"

// As for device_open(). On success the instance is held.
vke_status select_device(const char *selector, const struct device_options *options,
                         struct candidate *selected);
