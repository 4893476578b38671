// A device's tuning in the cache folder, keyed by the device, its driver and the kernel table.
#pragma once

#include "planner/launches/tuning.h"
#include "runtime/device.h"

// Adds the saved entries to a table. A stale or damaged file adds none.
void tuning_load(const struct device *device, struct tuning *tuning);
// Replaces the file. `tuning` must not change meanwhile.
void tuning_save(const struct device *device, const struct tuning *tuning);
