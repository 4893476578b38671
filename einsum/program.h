// A plan together with its pipelines: ready to run, any number of times and from any thread.
#pragma once

#include "einsum/tensor.h"
#include "runtime/pipeline.h"

struct program {
    struct shared shared;
    struct plan plan;
    struct pipeline **pipelines; // one for each shader
    vke_dtype dtype;             // of the result
    int rank;
    int64_t shape[VKE_MAX_RANK];
};

// Plans and compiles. The program must be released before its device is.
vke_status program_create(vke_device *device, const struct bound_spec *bound,
                          const struct plan_options *options, struct program **created);

// Queues the work. The tensors have the layouts that the program was made for.
vke_status program_run(const struct program *program, vke_tensor *const operands[],
                       vke_tensor *result, struct progress progress);
