// Finding and opening devices. Every function on a device may be called from several threads.
#pragma once

#include "runtime/capabilities.h"
#include "runtime/status.h"

struct device;

// For tests. A zeroed struct, or none, asks for nothing.
struct device_options {
    // Takes capabilities away, so that one device can stand in for another.
    void (*narrow)(struct capabilities *capabilities);
    // Turns on the validation layer with its synchronisation checks, and receives its messages.
    void (*on_validation_message)(const char *message);
};

// The usable devices, best first. The caller frees `*devices`. Having none is an error.
vke_status device_list(vke_device_info **devices, int *count);

// The selector is as for vke_device_open(), but null always means the best device.
vke_status device_open(const char *selector, const struct device_options *options,
                       struct device **opened);
// Waits for submitted work and, unless the device is an adopted one, drops the rest. Its buffers
// and pipelines must not be used again. Does nothing in the child of a fork, or once exit() has
// begun, unless it is adopted.
void device_close(struct device *device);

// Fails in the child of a fork, for a parent's device. So does every function that would use the
// device, and those that release do nothing; call this before taking any lock that goes with it.
vke_status device_check_process(const struct device *device);

const vke_device_info *device_info(const struct device *device);
const struct capabilities *device_capabilities(const struct device *device);
vke_device_statistics device_statistics(struct device *device);
