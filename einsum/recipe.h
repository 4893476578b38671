// A recipe is a request, how to plan it, and the programs made for it so far: one for each layout
// of the tensors. A vke_plan has a recipe of its own, and vke_einsum() uses the device's options
// and cache.
#pragma once

#include "einsum/program.h"
#include "einsum/request.h"

struct recipe {
    vke_device *device;
    const vke_plan_params *request;
    struct cache *programs;
    struct plan_options options;
    // A program that has been planned already, or null, and request_digest() of what it is for.
    struct program *first;
    struct digest first_layouts;
};

static inline struct recipe recipe_of(vke_device *device, const vke_plan_params *request)
{
    return (struct recipe){device, request, &device->programs, {.kernels = device->kernel_options}};
}

// Finds or makes the compiled program for checked tensors. Where the driver rejects a shader, it
// plans again without that kernel's tile.
vke_status recipe_obtain(const struct recipe *recipe, vke_tensor *const operands[],
                         struct destination destination, struct program **program);
