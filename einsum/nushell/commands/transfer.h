// Numbers between Nushell and a device.
#pragma once

#include "commands/devices.h"
#include "commands/nested.h"

// From numbers that have been measured. Tensors are held until the call ends.
bool upload(struct call *call, const struct nested *nested, struct placement placement,
            vke_tensor **tensor);
// The same elements in another dtype, or on another device.
bool cast_if_needed(struct call *call, vke_dtype dtype, vke_tensor **tensor);
bool move_to(struct call *call, vke_device *device, vke_tensor **tensor);

// The elements as they are stored, in row-major order.
bool read_numbers(struct call *call, vke_tensor *tensor, void **numbers);
// How many numbers and lists the tensor is in Nushell.
double count_values(const vke_tensor *tensor);
bool download_array(struct call *call, vke_tensor *tensor, struct array **array);
// Nested lists, or a number for a tensor without axes.
bool download(struct call *call, vke_tensor *tensor, struct value *value);
// A number for a tensor without axes, else a matrix.
bool give_result(struct call *call, vke_tensor *tensor, struct value *value);
// Whether a tensor of one element holds anything but 0.
bool download_truth(struct call *call, vke_tensor *tensor, bool *holds);
