// Plans: an einsum worked out once, to be inspected and run many times. docs/planner.md is the
// guide. Include <vkeinsum.h>, not this file.
#ifndef VKEINSUM_PLAN_H
#define VKEINSUM_PLAN_H

#ifdef __cplusplus
extern "C" {
#endif

// A plan keeps its device open. Several threads may run and inspect one plan at once.
typedef struct vke_plan vke_plan;

#define VKE_NO_MEMORY_LIMIT UINT64_MAX

// Set `struct_size` to sizeof(vke_plan_params). But for `dtype`, zero asks for the default.
typedef struct vke_plan_params {
    size_t struct_size;

    // What to compute: either a spec...
    const char *spec;
    // ...or integer labels of 0 or more: for each operand, one for each of its axes.
    const int *const *labels;
    const int *output_labels;
    int output_rank;
    const char *formula; // with `labels`, such as "min(add(...))". NULL: the sum of the product

    // The operands: either tensors, whose elements are not read and which are not kept...
    int operand_count;
    vke_tensor *const *operands;
    // ...or shapes alone, taken as row-major. They may be larger than any tensor, and of rank
    // up to 4,096.
    const int *ranks;
    const int64_t *const *shapes;
    vke_dtype dtype; // of each, unless there are tensors or `dtypes`; 0 is VKE_F16

    // How long to search for a good order, on all cores. 0: for a small share of the time that the
    // contraction should take, counted in steps, so that the same call gives the same plan. An
    // effort begins with that search, and so gives no worse a plan, and takes no less time.
    double effort_seconds;
    uint64_t seed;
    // The order itself, in opt_einsum's form: `path_length` pairs, one after another, of positions
    // in the list of operands. Each pair leaves the list, and its result joins at the end.
    const int *path;
    int path_length;

    // The most bytes that a run may allocate, its result included and its operands not. Labels are
    // sliced until the plan fits. 0: the result and half of the device's memory, or what is free.
    uint64_t memory_limit;
    // The most multiply-adds that a run may take. 0: 1e16. May be INFINITY.
    double work_limit;
    // Slices on until there are this many, if the labels allow it: work to share out.
    int64_t min_slices;
    // The slicing itself, as vke_plan_info gives it.
    int sliced_label_count;
    const int *sliced_labels;
    const int64_t *slice_extents;

    // With `shapes`: a dtype for each operand. NULL: they all have `dtype`.
    const vke_dtype *dtypes;

    // Other than 0: an f32 value that is multiplied by an f16 or bf16 operand, such as a weight of
    // attention, may first be rounded to that dtype, where a GPU's matrix units can then do the
    // sum.
    int64_t allows_narrowing;

    // Other than 0: the plan has the backward pass too, and is for vke_plan_run_gradient().
    int64_t gives_gradients;
    const bool *wanted_gradients; // one for each operand. NULL: all that are not integers

    // Other than 0: the plan has two results, for vke_plan_run_many(). They are a mantissa, whose
    // largest part is from 0.5 to 1, and an i32 without axes. The value is mantissa * 2^exponent,
    // and may be far beyond the dtype's range. Zeros have the exponent 0.
    int64_t strips_exponent;
} vke_plan_params;

// Orders, slices and chooses kernels. It compiles nothing, which the first run does, and keeps no
// pointer into `params`. Work that is too large to run still gives a plan, to be inspected.
// Planning that takes long calls the device's progress function, and so can be cancelled. The
// fraction is that of a long search, and otherwise 0.
VKE_API vke_status vke_plan_create(vke_device *device, const vke_plan_params *params,
                                   vke_plan **plan);
VKE_API void vke_plan_release(vke_plan *plan);
// VKE_OK if the plan can run. Otherwise the refusal that a run would give, with the estimated cost.
// That holds for any target. Operands with other strides than were planned may need more memory.
VKE_API vke_status vke_plan_check(const vke_plan *plan);

// Running

// Set `struct_size` to sizeof(vke_run_params). Zero asks for the default.
typedef struct vke_run_params {
    size_t struct_size;
    // Runs only these slices, which gives a partial result of the full shape. Those of ranges that
    // cover each slice once give the result when joined by vke_plan_info's `combine_spec`. Each is
    // rounded to its tensor's dtype, so for f16 and bf16 run them into f32 tensors.
    int64_t first_slice;
    int64_t slice_count; // 0: all from `first_slice` on, which may be none
    // Reports progress, and cancels by returning false. NULL: the device's function.
    vke_progress_function progress;
    void *progress_context;
    // Room for one number for each step, which receives the seconds that the device spent in it,
    // over all slices. The run then waits for its work. Should other strides need more steps,
    // those count towards the last.
    double *step_seconds;
} vke_run_params;

// The operands have the plan's device, shapes and dtypes. Their strides may be any: a layout that
// the plan has not met costs some planning, but no new search. `params` may be NULL.
VKE_API vke_status vke_plan_run(vke_plan *plan, int count, vke_tensor *const operands[],
                                const vke_run_params *params, vke_tensor **result);
// Writes into a tensor, by the rules of vke_einsum_into().
VKE_API vke_status vke_plan_run_into(vke_plan *plan, int count, vke_tensor *const operands[],
                                     const vke_run_params *params, vke_tensor *result);
// For a spec with several outputs, as vke_einsum_many() and vke_einsum_many_into().
VKE_API vke_status vke_plan_run_many(vke_plan *plan, int count, vke_tensor *const operands[],
                                     const vke_run_params *params, int result_count,
                                     vke_tensor *results[]);
VKE_API vke_status vke_plan_run_many_into(vke_plan *plan, int count, vke_tensor *const operands[],
                                          const vke_run_params *params, int result_count,
                                          vke_tensor *const results[]);

// Inspection. Only the library allocates these structs, and may add fields at their ends. They, and
// all that they point to, are valid as long as the plan. Costs are doubles, as they can pass 2^64.

typedef struct vke_plan_info {
    vke_dtype dtype; // of the first result
    int rank;
    const int64_t *shape;

    // As in vke_plan_params. A formula with several products under sums has the path of each in
    // turn, over that product's own factors.
    const int *path;
    int path_length;

    double multiply_adds;        // of all steps, as often as the slices run them
    double largest_intermediate; // the most elements that one step writes, in one slice
    double peak_memory;          // bytes, counted as for `memory_limit`
    int step_count;

    int64_t slices; // 1 if nothing is sliced
    // A label is its integer, its code point, or the byte of the spec at which its word first
    // stands. Axis N of the ellipsis is -1 - N.
    const int *sliced_labels;
    const int64_t *slice_extents; // how much of each label one slice takes
    int sliced_label_count;
    const char *combine_spec; // joins two partial results, as in "...,...->...; a + b"; see below
    bool combines_by_adding;

    int result_count;
    // `combine_spec` then takes a mantissa, its exponent, and another such pair, and is for a plan
    // that strips the exponent too.
    bool strips_exponent;
} vke_plan_info;

typedef struct vke_plan_result {
    vke_dtype dtype;
    int rank;
    const int64_t *shape;
} vke_plan_result;

// One pass over the data. A slice runs it unless an earlier one has left what it gives.
typedef struct vke_plan_step {
    // For reading, not for running: axes in memory order, and the formula as the kernel has it.
    const char *spec;
    const char *kernel;   // "none" for a step that is too large for the device
    const char *tile;     // its sizes, as in "threads=256 rows=128 columns=128 depth=8"
    double multiply_adds; // over all slices
    const char *source;   // the GLSL of the kernel; "" if there is none
} vke_plan_step;

// NULL for NULL.
VKE_API const vke_plan_info *vke_plan_get_info(const vke_plan *plan);
// Both give NULL if the index is out of range.
VKE_API const vke_plan_result *vke_plan_get_result(const vke_plan *plan, int index);
VKE_API const vke_plan_step *vke_plan_get_step(const vke_plan *plan, int index);

#ifdef __cplusplus
}
#endif

#endif
