// Running a program: binding its launches to memory, and queueing them in dispatches of bounded
// size.
#include "einsum/run.h"

#include "einsum/describe.h"
#include "runtime/log.h"
#include "runtime/numbers.h"
#include "runtime/queue.h"

#include <math.h>
#include <stdlib.h>

// What a launch counts for in the progress, beyond its work, in nanoseconds.
#define LAUNCH_COST 2e4

static struct binding resolve(const struct run *run, const struct plan_binding *planned)
{
    struct binding binding = {NULL, planned->offset, planned->bytes};
    if (planned->storage != STORAGE_POSITIONS) {
        binding.buffer = run->places[planned->storage].buffer;
        binding.offset += run->places[planned->storage].offset;
    }
    return binding;
}

struct place place_of(const vke_tensor *tensor, int64_t shift)
{
    int64_t offset = (tensor->offset + shift) * dtype_facts[tensor->dtype].bytes;
    return (struct place){tensor->storage->buffer, offset / BINDING_ALIGNMENT * BINDING_ALIGNMENT};
}

static vke_status report_progress(struct run *run)
{
    struct progress progress = run->options->progress;
    if (!progress.function || run->cost_queued - run->cost_reported <
                                  device_capabilities(run->device)->max_submit_cost / 2)
        return VKE_OK;
    run->cost_reported = run->cost_queued;
    if (!progress.function(progress.context, fmin(run->cost_queued / run->cost, 1)))
        return fail(VKE_ERROR_CANCELLED, "the operation was cancelled");
    return VKE_OK;
}

static vke_status queue_launch(struct run *run, int variant, const struct plan_launch *launch)
{
    struct dispatch dispatch = {.pipeline = run->program->pipelines[variant][launch->shader],
                                .parameters = launch->parameters,
                                .parameter_bytes = launch->parameter_bytes,
                                .binding_count = launch->binding_count};
    for (int index = 0; index < launch->binding_count; index++)
        dispatch.bindings[index] = resolve(run, &launch->bindings[index]);
    dispatch.bindings[0].is_written = true;

    int64_t part = launch->workgroups_at_once;
    for (int64_t first = 0; first < launch->workgroups; first += part) {
        TRY(report_progress(run));
        dispatch.first_workgroup = (uint32_t)first;
        dispatch.workgroups = (uint32_t)smaller(part, launch->workgroups - first);
        dispatch.cost = launch->cost * dispatch.workgroups / (double)launch->workgroups;
        TRY(queue_dispatch(run->device, &dispatch));
        run->cost_queued += dispatch.cost;
    }
    run->cost_queued += LAUNCH_COST;
    return VKE_OK;
}

static vke_status queue_steps(struct run *run, int variant)
{
    const struct plan *plan = &run->program->strategy.plans[variant];
    for (int step = 0; step < plan->step_count; step++) {
        const struct plan_launch *first = &plan->launches[plan->steps[step].first_launch];
        if (run->nanoseconds)
            TRY(queue_start_timing(run->device,
                                   &run->nanoseconds[smaller(step, run->timed_steps - 1)]));
        for (int index = 0; index < plan->steps[step].launch_count; index++)
            TRY(queue_launch(run, variant, &first[index]));
    }
    return VKE_OK;
}

vke_status run_plan(struct run *run, int variant)
{
    const struct plan *plan = &run->program->strategy.plans[variant];
    struct place *scratch = &run->places[STORAGE_OPERANDS + plan->operand_count];
    vke_status status = VKE_OK;
    for (int block = 0; status == VKE_OK && block < plan->scratch_count; block++)
        status = buffer_create(run->device, plan->scratch_bytes[block], &scratch[block].buffer);
    if (status == VKE_OK)
        status = queue_steps(run, variant);
    for (int block = 0; block < plan->scratch_count; block++) {
        buffer_destroy(scratch[block].buffer);
        scratch[block].buffer = NULL;
    }
    return status;
}

static vke_status run_all(struct run *run, vke_tensor *const operands[], vke_tensor *result)
{
    const struct strategy *strategy = &run->program->strategy;
    const struct plan *plan = &strategy->plans[0];
    int64_t first = run->options->first_slice, count = run->options->slice_count;
    if (count == 0)
        count = strategy->slicing.slices - first;
    run->cost = (plan->cost + plan->launch_count * LAUNCH_COST) * (double)count;
    if (strategy->slicing.count > 0 || count == 0)
        return run_slices(run, operands, result, first, count);
    run->places[STORAGE_RESULT] = place_of(result, 0);
    for (int operand = 0; operand < plan->operand_count; operand++)
        run->places[STORAGE_OPERANDS + operand] = place_of(operands[operand], 0);
    return run_plan(run, 0);
}

static vke_status run_timed(struct run *run, vke_tensor *const operands[], vke_tensor *result)
{
    if (!(run->nanoseconds = calloc((size_t)run->timed_steps, sizeof(double))))
        return fail_host_memory();
    vke_status status = queue_start_timing(run->device, run->nanoseconds);
    if (status == VKE_OK) {
        status = run_all(run, operands, result);
        vke_status stopped = queue_stop_timing(run->device);
        status = status == VKE_OK ? stopped : status;
        if (status == VKE_OK)
            log_timings(result->storage->device, run->program, run->nanoseconds, run->timed_steps);
        for (int step = 0; run->options->step_seconds && step < run->timed_steps; step++)
            run->options->step_seconds[step] = run->nanoseconds[step] * 1e-9;
    }
    free(run->nanoseconds);
    run->nanoseconds = NULL;
    // The log must not make a call fail on a device without timestamps.
    return status == VKE_ERROR_UNSUPPORTED && !run->options->step_seconds
               ? run_all(run, operands, result)
               : status;
}

vke_status program_run_with(const struct program *program, vke_tensor *const operands[],
                            vke_tensor *result, const struct run_options *options)
{
    const struct strategy *strategy = &program->strategy;
    struct run run = {program, result->storage->device->runtime, options};
    int64_t blocks = 0;
    for (int variant = 0; variant < strategy->plan_count; variant++)
        blocks = larger(blocks, strategy->plans[variant].scratch_count);
    if (!(run.places =
              calloc((size_t)(STORAGE_OPERANDS + strategy->plans[0].operand_count + blocks),
                     sizeof *run.places)))
        return fail_host_memory();
    if (options->step_seconds)
        run.timed_steps = options->step_count;
    else if (!options->is_part_of_another && log_wants(run.device, VKE_LOG_TIMINGS))
        run.timed_steps = strategy->plans[0].step_count;
    vke_status status =
        run.timed_steps > 0 ? run_timed(&run, operands, result) : run_all(&run, operands, result);
    free(run.places);
    return status;
}

vke_status program_run(const struct program *program, vke_tensor *const operands[],
                       vke_tensor *result, struct progress progress)
{
    return program_run_with(program, operands, result, &(struct run_options){progress});
}
