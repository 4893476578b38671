// A device as users see it: the runtime's device, with a cache of programs.
#pragma once

#include "planner/plan.h"
#include "runtime/device.h"

#include <vkeinsum.h>

struct progress {
    vke_progress_function function; // may be null
    void *context;
};

struct vke_device {
    struct shared shared; // tensors hold references too
    struct device *runtime;
    struct cache programs;
    struct kernel_options kernel_options; // tests set these, and then clear `programs`
    struct tuning tuning;                 // what they point to
    pthread_mutex_t lock;                 // guards `progress`
    struct progress progress;
};

// Takes over the runtime's device, even if it fails.
vke_status device_around(struct device *runtime, vke_device **made);
// vke_device_open(), with what tests may ask of the runtime.
vke_status device_open_with(const char *selector, const struct device_options *options,
                            vke_device **opened);
struct progress device_progress(vke_device *device);
// Refuses a value that is no dtype, and a dtype that the device cannot compute with.
vke_status device_check_dtype(const vke_device *device, vke_dtype dtype);
