#include "einsum/dispatch.h"

#include "runtime/numbers.h"
#include "runtime/queue.h"

#include <math.h>
#include <stdlib.h>

// What a launch counts for in the progress, beyond its work, in nanoseconds.
#define LAUNCH_COST 2e4

struct queueing {
    struct run *run;
    const struct schedule *schedule;
    struct pipeline *const *pipelines;
    const struct place *places;
    struct buffer **blocks; // of scratch memory
};

double dispatch_cost(const struct schedule *schedule)
{
    return schedule->cost + schedule->launch_count * LAUNCH_COST;
}

static struct binding resolve(const struct queueing *queueing,
                              const struct planned_binding *planned)
{
    int block = planned->storage - STORAGE_OPERANDS - queueing->schedule->steps.operand_count;
    struct place place = {block >= 0 ? queueing->blocks[block] : NULL};
    if (block < 0 && planned->storage > STORAGE_POSITIONS)
        place = queueing->places[planned->storage];
    return (struct binding){place.buffer, place.offset + planned->offset, planned->bytes};
}

struct place place_of(const vke_tensor *tensor, int64_t shift)
{
    int64_t offset = (tensor->offset + shift) * dtype_facts[tensor->dtype].bytes;
    return (struct place){tensor->storage->buffer, offset / BINDING_ALIGNMENT * BINDING_ALIGNMENT};
}

static vke_status report_progress(struct run *run)
{
    struct progress progress = run->progress;
    if (!progress.function || run->cost_queued - run->cost_reported <
                                  device_capabilities(run->device)->max_submit_cost / 2)
        return VKE_OK;
    run->cost_reported = run->cost_queued;
    if (!progress.function(progress.context, fmin(run->cost_queued / run->cost, 1)))
        return fail(VKE_ERROR_CANCELLED, "the operation was cancelled");
    return VKE_OK;
}

static vke_status queue_launch(const struct queueing *queueing, const struct planned_launch *launch)
{
    struct run *run = queueing->run;
    struct dispatch dispatch = {.pipeline = queueing->pipelines[launch->shader],
                                .parameters = launch->parameters,
                                .parameter_bytes = launch->parameter_bytes,
                                .binding_count = launch->binding_count};
    for (int index = 0; index < launch->binding_count; index++) {
        dispatch.bindings[index] = resolve(queueing, &launch->bindings[index]);
        dispatch.bindings[index].is_written = index < launch->written_count;
    }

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

static vke_status queue_steps(const struct queueing *queueing)
{
    const struct schedule *schedule = queueing->schedule;
    struct run *run = queueing->run;
    for (int block = 0; block < schedule->scratch_count; block++)
        TRY(buffer_create(run->device, schedule->scratch_bytes[block], &queueing->blocks[block]));
    for (int step = 0; step < schedule->steps.count; step++) {
        if (run->nanoseconds)
            TRY(queue_start_timing(run->device,
                                   &run->nanoseconds[smaller(step, run->timed_steps - 1)]));
        for (int index = schedule->first_launches[step]; index < schedule->first_launches[step + 1];
             index++)
            TRY(queue_launch(queueing, &schedule->launches[index]));
    }
    return VKE_OK;
}

vke_status dispatch_schedule(struct run *run, int variant, const struct place *places)
{
    const struct schedule *schedule = &run->program->plan.schedules[variant];
    struct queueing queueing = {
        run, schedule, run->program->pipelines[variant], places,
        calloc((size_t)schedule->scratch_count + 1, sizeof *queueing.blocks)};
    if (!queueing.blocks)
        return fail_host_memory();
    vke_status status = queue_steps(&queueing);
    for (int block = 0; block < schedule->scratch_count; block++)
        buffer_destroy(queueing.blocks[block]);
    free(queueing.blocks);
    return status;
}

vke_status dispatch_whole(struct run *run, vke_tensor *const operands[], const vke_tensor *result)
{
    int count = run->program->plan.schedules[0].steps.operand_count;
    struct place *places = calloc((size_t)STORAGE_OPERANDS + (size_t)count, sizeof *places);
    if (!places)
        return fail_host_memory();
    places[STORAGE_RESULT] = place_of(result, 0);
    for (int operand = 0; operand < count; operand++)
        places[STORAGE_OPERANDS + operand] = place_of(operands[operand], 0);
    vke_status status = dispatch_schedule(run, 0, places);
    free(places);
    return status;
}
