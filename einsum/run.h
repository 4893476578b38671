// The one way in which work is run.
#pragma once

#include "einsum/recipe.h"

// A zeroed struct runs everything, silently.
struct run_options {
    struct progress progress;
    int64_t first_slice, slice_count; // a count of 0 means all the rest
    double *step_seconds;             // any steps beyond `step_count` are added to the last
    int step_count;
    bool target_is_like_new; // so that the program for a new result serves
};

// Queues a compiled program. The tensors have the layouts that it was made for.
vke_status run_program(const struct program *program, vke_tensor *const operands[],
                       vke_tensor *result, const struct run_options *options);
// Queues a recipe on checked tensors. It writes into `*result`, or makes that if it is null.
// Where the device is short of scratch memory, it plans again within less.
vke_status run_recipe(struct recipe recipe, vke_tensor *const operands[],
                      const struct run_options *options, vke_tensor **result);
