// A plan together with its pipelines: ready to run, any number of times and from any thread.
#pragma once

#include "einsum/tensor.h"
#include "planner/plan.h"
#include "runtime/pipeline.h"

struct program {
    struct shared shared;
    struct plan plan;
    int result_count;
    vke_plan_result *results;
    bool *leaves_zeros; // for each: it is written only in part, as the gradient of a diagonal is
    struct label_names names; // for descriptions
    // For each of the problem's brackets, what must give 1 before this runs, or null.
    int check_count;
    struct program **checks;
    bool keeps_sources; // of its shaders, once they are compiled

    pthread_mutex_t lock; // guards compiling
    atomic_bool is_compiled;
    struct pipeline **pipelines[PLAN_MAX_SCHEDULES]; // for each schedule, one for each shader
};

// The program must be released before its device is.
vke_status program_plan(vke_device *device, const struct bound_spec *bound,
                        const struct plan_options *options, struct program **created);
// The same for a problem of spec/checks.h, which any device can run, whole.
vke_status program_plan_check(vke_device *device, const struct bound_spec *check,
                              const struct kernel_options *options, struct program **created);
// Does nothing the second time, but takes up where a failure left off. If the driver rejects a
// shader, `*rejected` is a launch that has it.
vke_status program_compile(vke_device *device, struct program *program, struct watch *watch,
                           const struct planned_launch **rejected);

// Roughly the bytes of host memory that it holds.
size_t program_weight(const struct program *program);
