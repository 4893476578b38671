#include "einsum/run.h"

#include "einsum/describe.h"
#include "einsum/slices.h"
#include "runtime/log.h"
#include "runtime/queue.h"

#include <stdlib.h>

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

vke_status run_program(const struct program *program, vke_tensor *const operands[],
                       vke_tensor *result, const struct run_options *options)
{
    struct run run = {program, result->storage->device->runtime, options->progress};
    if (options->step_seconds)
        run.timed_steps = options->step_count;
    else if (log_wants(run.device, VKE_LOG_TIMINGS))
        run.timed_steps = program->plan.schedules[0].steps.count;
    return run.timed_steps > 0 ? run_timed(&run, operands, result, options)
                               : run_all(&run, operands, result, options);
}

vke_status run_recipe(const struct recipe *recipe, vke_tensor *const operands[],
                      const struct run_options *options, vke_tensor **result)
{
    struct program *program = NULL;
    bool is_new = !*result;
    TRY(recipe_obtain(recipe, operands, options->target_is_like_new ? NULL : *result, &program));
    vke_status status = is_new ? tensor_allocate(recipe->device, program->dtype, program->rank,
                                                 program->shape, result)
                               : VKE_OK;
    if (status == VKE_OK)
        status = run_program(program, operands, *result, options);
    shared_release(&program->shared);
    return is_new ? tensor_keep_if(status, result) : status;
}
