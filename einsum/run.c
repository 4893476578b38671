#include "einsum/run.h"

#include "einsum/describe.h"
#include "einsum/slices.h"
#include "runtime/log.h"
#include "runtime/numbers.h"
#include "runtime/queue.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// Scratch memory below this is not worth asking the driver's budget about, and with less room than
// this a plan would be all slices.
#define NOTABLE_BYTES (16.0 * MIB)
#define LEAST_ROOM_BYTES (256.0 * KIB)

static vke_status run_all(struct run *run, vke_tensor *const operands[], vke_tensor *result,
                          const struct run_options *options)
{
    const struct plan *plan = &run->program->plan;
    int64_t count = options->slice_count > 0 ? options->slice_count
                                             : plan->slicing.slices - options->first_slice;
    run->cost = dispatch_cost(&plan->schedules[0]) * (double)count;
    return plan->slicing.count > 0 || count == 0
               ? run_slices(run, operands, result, options->first_slice, count)
               : dispatch_whole(run, operands, result);
}

static vke_status run_timed(struct run *run, vke_tensor *const operands[], vke_tensor *result,
                            const struct run_options *options)
{
    if (!(run->nanoseconds = calloc((size_t)run->timed_steps, sizeof(double))))
        return fail_host_memory();
    vke_status status = queue_start_timing(run->device, run->nanoseconds);
    if (status == VKE_OK) {
        status = run_all(run, operands, result, options);
        vke_status stopped = queue_stop_timing(run->device);
        status = status == VKE_OK ? stopped : status;
        if (status == VKE_OK)
            log_timings(result->storage->device, run->program, run->nanoseconds, run->timed_steps);
        for (int step = 0; options->step_seconds && step < run->timed_steps; step++)
            options->step_seconds[step] = run->nanoseconds[step] * 1e-9;
    }
    free(run->nanoseconds);
    run->nanoseconds = NULL;
    // The log must not make a call fail on a device without timestamps.
    return status == VKE_ERROR_UNSUPPORTED && !options->step_seconds
               ? run_all(run, operands, result, options)
               : status;
}

static vke_status run_noting_lack(const struct program *program, vke_tensor *const operands[],
                                  vke_tensor *result, const struct run_options *options,
                                  bool *lacked_scratch)
{
    struct run run = {program, result->storage->device->runtime, options->progress};
    if (options->step_seconds)
        run.timed_steps = options->step_count;
    else if (log_wants(run.device, VKE_LOG_TIMINGS))
        run.timed_steps = program->plan.schedules[0].steps.count;
    vke_status status = run.timed_steps > 0 ? run_timed(&run, operands, result, options)
                                            : run_all(&run, operands, result, options);
    *lacked_scratch = status == VKE_ERROR_MEMORY && run.lacked_scratch;
    return status;
}

vke_status run_program(const struct program *program, vke_tensor *const operands[],
                       vke_tensor *result, const struct run_options *options)
{
    return run_noting_lack(program, operands, result, options, &(bool){0});
}

// Replaces the program by one whose scratch memory is within `bytes`, if there is one. The limit is
// a power of two, so that the same few programs serve while other processes come and go.
static vke_status shrink(struct recipe *recipe, vke_tensor *const operands[],
                         const vke_tensor *target, double bytes, struct program **program)
{
    struct program *smaller = NULL;
    if (bytes < LEAST_ROOM_BYTES)
        return VKE_ERROR_LIMIT;
    recipe->options.limits.room = exp2(floor(log2(bytes)));
    TRY(recipe_obtain(recipe, operands, target, &smaller));
    // An overwritten operand's detour is scratch memory that no limit takes away.
    bool is_smaller = smaller->plan.scratch_bytes < (*program)->plan.scratch_bytes;
    shared_release(is_smaller ? &(*program)->shared : &smaller->shared);
    *program = is_smaller ? smaller : *program;
    return is_smaller ? VKE_OK : VKE_ERROR_LIMIT;
}

// The driver's budget is an estimate, so a program that cannot be made to fit it is tried all the
// same.
static vke_status run_within_memory(struct recipe *recipe, vke_tensor *const operands[],
                                    const vke_tensor *target, vke_tensor *result,
                                    const struct run_options *options, struct program **program)
{
    double needed = (*program)->plan.scratch_bytes;
    double available =
        needed < NOTABLE_BYTES ? INFINITY : (double)device_available_bytes(recipe->device->runtime);
    vke_status status =
        needed > available ? shrink(recipe, operands, target, available, program) : VKE_OK;
    if (status != VKE_ERROR_LIMIT)
        TRY(status);
    for (bool lacked_scratch = false;;) {
        status = run_noting_lack(*program, operands, result, options, &lacked_scratch);
        if (!lacked_scratch)
            return status;
        char cause[256];
        (void)snprintf(cause, sizeof cause, "%s", error_message());
        status = shrink(recipe, operands, target, (*program)->plan.scratch_bytes / 2, program);
        TRY(status == VKE_ERROR_LIMIT ? fail(VKE_ERROR_MEMORY, "%s", cause) : status);
    }
}

vke_status run_recipe(struct recipe recipe, vke_tensor *const operands[],
                      const struct run_options *options, vke_tensor **result)
{
    struct program *program = NULL;
    bool is_new = !*result;
    const vke_tensor *target = options->target_is_like_new ? NULL : *result;
    recipe.options.watch = &(struct watch){options->progress.function, options->progress.context};
    TRY(recipe_obtain(&recipe, operands, target, &program));
    vke_status status = is_new ? tensor_allocate(recipe.device, program->dtype, program->rank,
                                                 program->shape, result)
                               : VKE_OK;
    if (status == VKE_OK)
        status = run_within_memory(&recipe, operands, target, *result, options, &program);
    shared_release(&program->shared);
    return is_new ? tensor_keep_if(status, result) : status;
}
