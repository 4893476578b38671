// A strategy together with its pipelines: ready to run, any number of times and from any thread.
#pragma once

#include "einsum/tensor.h"
#include "planner/strategy.h"
#include "runtime/pipeline.h"

struct program {
    struct shared shared;
    struct strategy strategy;
    struct pipeline **pipelines[STRATEGY_MAX_PLANS]; // for each plan, one for each shader
    vke_dtype dtype;                                 // of the result
    int rank;
    int64_t *shape;
    // As in struct bound_spec, for descriptions.
    struct label_set names;
    int label_count;
};

// Plans and compiles. The program must be released before its device is.
vke_status program_create(vke_device *device, const struct bound_spec *bound,
                          const struct plan_options *options, struct program **created);

// The parts of that. Compiling again takes up where a failure left off.
vke_status program_plan(vke_device *device, const struct bound_spec *bound,
                        const struct plan_options *options, struct program **created);
vke_status program_compile(vke_device *device, struct program *program);
void program_drop_sources(struct program *program);

// Roughly the bytes of host memory that it holds.
size_t program_weight(const struct program *program);

// A zeroed struct runs everything, silently.
struct run_options {
    struct progress progress;
    int64_t first_slice, slice_count; // a count of 0 means all the rest
    double *step_seconds;             // any steps beyond `step_count` are added to the last
    int step_count;
    bool is_part_of_another; // whose timings it adds to
};

// Queues the work. The tensors have the layouts that the program was made for.
vke_status program_run_with(const struct program *program, vke_tensor *const operands[],
                            vke_tensor *result, const struct run_options *options);
vke_status program_run(const struct program *program, vke_tensor *const operands[],
                       vke_tensor *result, struct progress progress);
