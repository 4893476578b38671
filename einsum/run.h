// The one way in which work is run.
#pragma once

#include "einsum/recipe.h"

// A zeroed struct runs everything, silently.
struct run_options {
    struct progress progress;
    int64_t first_slice, slice_count; // a count of 0 means all the rest
    double *step_seconds;             // any steps beyond `step_count` are added to the last
    int step_count;
    bool targets_are_like_new;      // so that the program for new results serves
    const vke_tensor *condition;    // as a run's
    const struct layout *cotangent; // for gradients: of the tensor behind the operands, or null
};

// Queues a compiled program. The tensors have the layouts that it was made for.
vke_status run_program(const struct program *program, vke_tensor *const operands[],
                       vke_tensor *const results[], const struct run_options *options);
// Queues a recipe on checked tensors. It writes into the `results`, or makes them if they are null.
// Where the device is short of scratch memory, it plans again within less.
vke_status run_recipe(struct recipe recipe, vke_tensor *const operands[],
                      const struct run_options *options, int result_count, vke_tensor *results[]);
// Queues the filling of a row-major tensor with zeros.
vke_status run_zeroing(vke_tensor *tensor);
