// A recipe is a request, how to plan it, and the programs made for it so far: one for each layout
// of the tensors. A vke_plan has a recipe of its own, and vke_einsum() uses the device's options
// and cache.
#pragma once

#include "einsum/program.h"
#include "einsum/request.h"

struct recipe {
    vke_device *device;
    const vke_plan_params *request;
    struct plan_options options;
    struct cache *programs;
};

static inline struct recipe recipe_of(vke_device *device, const vke_plan_params *request)
{
    return (struct recipe){device, request, {.kernels = device->kernel_options}, &device->programs};
}

// Finds or makes the compiled program for checked tensors. The target may be null.
vke_status recipe_obtain(const struct recipe *recipe, vke_tensor *const operands[],
                         const vke_tensor *target, struct program **program);
// Has a program that was planned elsewhere serve operands like these, with its slicing final or
// not.
vke_status recipe_add(const struct recipe *recipe, vke_tensor *const operands[],
                      struct program *program);
