// Plans as users see them: a request, the program made for it, and programs for other layouts.
#pragma once

#include "einsum/einsum.h"

struct vke_plan {
    vke_device *device;
    struct arena arena;
    // A copy of what was asked: the spec or the labels, the ranks and shapes, and the dtype.
    vke_plan_params request;
    struct plan_options options; // for further programs, which keep to the first's order and slices

    struct program *program;
    struct digest layouts; // that it was made for
    pthread_mutex_t lock;  // guards compiling it
    struct cache other_programs;

    vke_plan_info info;
    vke_plan_step *steps;
};

// Copies a struct that starts with its size, and may be older and shorter than ours.
vke_status read_sized_struct(const void *given, void *own, size_t own_bytes, const char *name);

// plan_request.c
vke_status request_copy(struct arena *arena, const vke_plan_params *given, vke_plan_params *copy);
// Applies the request to tensors of its shapes, or with null `operands` to row-major ones. The
// target may be null.
vke_status request_bind(struct arena *arena, const vke_plan_params *request,
                        vke_tensor *const operands[], const vke_tensor *target,
                        struct bound_spec *bound);
// Tells apart all that request_bind() does.
vke_status request_digest(const vke_plan_params *request, vke_tensor *const operands[],
                          const vke_tensor *target, struct digest *digest);
