// Planning: a pure function from a problem and a device's capabilities to launches.
#pragma once

#include "planner/order.h"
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
    bool is_packing; // it prepares an input for that kernel
    int shader;
    int binding_count;
    struct plan_binding bindings[STEP_MAX_TENSORS];
    const void *parameters;
    size_t parameter_bytes;
    int64_t workgroups, workgroups_at_once; // in all, and at most in one dispatch
    double cost;                            // estimated nanoseconds
};

// A step as people see it, before it is split into launches.
struct plan_step {
    struct formula formula;
    int tensor_count;
    struct plan_axes {
        int *labels, count; // the slowest first
    } * tensors;
    struct plan_axes spread_over; // the labels that it folds and its output has all the same
    double multiply_adds;
    int first_launch, launch_count; // none if it is too large for the device
};

struct plan {
    struct arena arena;
    struct arena source_arena; // apart, so that it can be freed once the shaders are compiled
    int operand_count, launch_count, shader_count, scratch_count, step_count;
    struct plan_step *steps;
    struct plan_launch *launches;
    struct plan_shader *shaders;
    int64_t *scratch_bytes; // of each block
    double cost;
    double multiply_adds, largest_intermediate;
};

// The order of each product under a sum, as lowering meets them.
struct orders {
    struct network_order {
        int term_count;
        struct pair *pairs;
        struct factors factors;
    } * networks;
    int count;
};

// One slice takes `piece` of a label's extent, or what is left of it.
struct sliced_label {
    int label;
    int64_t piece;
};

struct tuning;

// A zeroed struct asks for the defaults.
struct plan_options {
    // Used for every step that they accept, whatever the cost. A tile needs its kernel.
    const struct kernel *forced_kernel;
    const struct tile *forced_tile;
    const struct tuning *tuning; // what has been measured on the device; only choose.c reads it

    struct effort effort;
    const int *path; // in opt_einsum's form
    int path_length;
    struct orders orders; // those of an earlier plan, which then need no search

    // The rest is for strategy_create(), and as in vke_plan_params.
    double memory_limit, work_limit;
    int64_t min_slices;
    const struct sliced_label *sliced; // where slicing starts from
    int sliced_count;
    bool slicing_is_final;
    bool describes_refused_work;
};

// Plans a problem whole, whatever that takes. The plan keeps no pointer into the arguments, and
// must be freed even if this fails.
vke_status plan_create(const struct problem *problem, const struct capabilities *capabilities,
                       const struct plan_options *options, struct plan *plan);
void plan_free(struct plan *plan);
