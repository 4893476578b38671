// Planning: a pure function from a problem and a device's capabilities to launches.
#pragma once

#include "planner/problem.h"
#include "runtime/arena.h"
#include "runtime/cache.h"
#include "shaders/kernels/kernel.h"

// What a binding refers to: the result, then the operands, then the blocks of scratch memory.
enum { STORAGE_RESULT = 0, STORAGE_OPERANDS = 1 };

// Counted from the last multiple of 16 bytes at or before a tensor's first element.
struct plan_binding {
    int storage; // or STORAGE_POSITIONS, which binds nothing
    int64_t offset, bytes;
};

struct plan_shader {
    const char *source;
    struct digest digest;
    bool reads_texels;
};

// Binding 0 is written and the others are read.
struct plan_launch {
    const struct kernel *kernel;
    const struct tile *tile;
    int shader;
    int binding_count;
    struct plan_binding bindings[STEP_MAX_TENSORS];
    const void *parameters;
    size_t parameter_bytes;
    int64_t workgroups; // may take several dispatches
    double cost;        // estimated nanoseconds
};

struct plan {
    struct arena arena;
    struct arena source_arena; // apart, so that it can be freed once the shaders are compiled
    int operand_count, launch_count, shader_count, scratch_count;
    struct plan_launch *launches;
    struct plan_shader *shaders;
    int64_t *scratch_bytes; // of each block
    double cost;
};

struct tuning;

// A zeroed struct asks for the defaults.
struct plan_options {
    // Used for every step that they accept, whatever the cost. A tile needs its kernel.
    const struct kernel *forced_kernel;
    const struct tile *forced_tile;
    const struct tuning *tuning; // what has been measured on the device; only choose.c reads it
};

// The plan keeps no pointer into the arguments, and must be freed even if this fails.
vke_status plan_create(const struct problem *problem, const struct capabilities *capabilities,
                       const struct plan_options *options, struct plan *plan);
void plan_free(struct plan *plan);
