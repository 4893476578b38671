// What the entry points that take tensors share.
#pragma once

#include "einsum/program.h"

// Checks the operands and the target, which may be null, and finds the device that all are on.
vke_status check_tensors(int count, vke_tensor *const operands[], const vke_tensor *target,
                         vke_device **device);
// Parses a spec and applies it to checked tensors.
vke_status bind_tensors(struct arena *arena, const char *text, int count,
                        vke_tensor *const operands[], const vke_tensor *target,
                        struct bound_spec *bound);
