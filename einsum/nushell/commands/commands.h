// The commands, a group to a file, and what a matrix does as a value.
#pragma once

#include "commands/choices.h"
#include "commands/devices.h"
#include "protocol/connection.h"

#include <vkeinsum.h>

extern const struct command device_commands[], conversion_commands[], file_commands[],
    creation_commands[], arithmetic_commands[], reduction_commands[], row_commands[],
    shape_commands[], block_commands[], einsum_commands[], tuning_commands[], archive_commands[],
    binary_commands[], show_commands[], glossary_commands[], gather_commands[], order_commands[],
    window_commands[];

bool serve_value(struct call *call, struct value *result);
bool serve_operator(struct call *call, vke_tensor *left, struct value *result);
// Whether they have one device, dtype and shape, and equal elements.
bool compare_equal(struct call *call, vke_tensor *left, vke_tensor *right, struct value *result);

#define DEVICE_FLAG                                                                                \
    {                                                                                              \
        FLAG, "device", TYPE_STRING, "The device, as `vulkan matrix devices` lists it",            \
            .complete = complete_device                                                            \
    }
#define DTYPE_FLAG                                                                                 \
    {                                                                                              \
        FLAG, "dtype", TYPE_STRING,                                                                \
            "f16, bf16, f32, f64 (the default), u8, i8, i32, i64, c64 or c128",                    \
            .complete = complete_dtype                                                             \
    }
