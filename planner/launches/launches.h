// In: a list of steps, and a device's capabilities. Out: a schedule, with the launches that do the
// steps, their shaders, and the scratch memory that they need.
#pragma once

#include "planner/launches/choose.h"
#include "planner/steps/steps.h"
#include "runtime/cache.h"
#include "shaders/parameters.h"

// Counted from the last multiple of 16 bytes at or before the storage's first element.
struct planned_binding {
    int storage;
    int track; // as in the step's tensor
    struct byte_range range;
};

struct planned_move {
    int track;
    int64_t shift; // in elements
};

// The launches from one up to `end` are done `count` times, and each time some tracks move on. So a
// schedule's size does not grow with its work.
struct planned_repeat {
    int end;
    int64_t count;
    const struct planned_move *moves;
    int move_count;
    const struct planned_repeat *inner; // the next that starts at the same launch
};

struct planned_shader {
    const char *source;
    struct digest digest;
    enum views views;
};

struct planned_launch {
    const struct kernel *kernel;
    const struct tile *tile;
    bool is_packing; // it prepares an input for that kernel
    int step, shader;
    int binding_count;
    unsigned written; // bits: the bindings that it writes
    struct planned_binding bindings[STEP_MAX_TENSORS];
    const void *parameters;
    size_t parameter_bytes;
    int64_t workgroups, workgroups_at_once; // in all, and at most in one dispatch
    double cost;                            // estimated nanoseconds
    const struct planned_repeat *repeat;    // the outermost that starts here, or null
};

struct schedule {
    struct arena arena;
    struct arena source_arena; // apart, so that it can be freed once the shaders are compiled
    struct step_list steps;
    int *first_launches; // of each step; in a sweep, for one of its blocks
    int launch_count, shader_count, scratch_count, track_count;
    struct planned_launch *launches;
    struct planned_shader *shaders;
    int64_t *scratch_bytes; // of each block
    bool skips_masked_ends;
    double cost, launches_run; // with all repeats, and as the mean of the slices
};

struct launch_limits {
    int64_t partial_bytes; // that one split fold may store
    // For work that is only described: a step that could not run, or not for hours, gets no
    // launches.
    bool skips_oversized_steps;
    struct watch *watch;
    // How often each step runs in so many slices. Null if there is one.
    const double *runs;
    double slices;
    int bands; // with `runs`: how many such schedules share their shaders
    bool has_gradients;
};

// Fills in a schedule that has only its steps.
vke_status launches_from_steps(const struct capabilities *device,
                               const struct kernel_options *given, struct launch_limits limits,
                               struct schedule *schedule);
// The costliest launch of a step, or with -1 of any, apart from those that pack. It may be null.
const struct planned_launch *schedule_main_launch(const struct schedule *schedule, int step);
void schedule_free(struct schedule *schedule);
