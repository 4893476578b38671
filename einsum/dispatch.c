#include "einsum/dispatch.h"

#include "runtime/numbers.h"
#include "runtime/queue.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct queueing {
    struct run *run;
    const struct schedule *schedule;
    struct pipeline *const *pipelines;
    const struct place *places;
    const int64_t *first_positions;
    struct buffer **blocks;     // of scratch memory
    int64_t *tracks;            // how far each has moved; track 0 never does
    uint64_t *moved_parameters; // room for a launch's block
};

static void bind_tensor(const struct queueing *queueing, const struct planned_launch *launch,
                        int tensor, struct dispatch *dispatch)
{
    struct planned_binding planned = launch->bindings[tensor];
    bool has_memory = planned.storage > STORAGE_POSITIONS;
    int64_t shift = queueing->tracks[planned.track];
    if (!has_memory && planned.storage != STORAGE_OWN_POSITIONS && queueing->first_positions)
        shift += queueing->first_positions[STORAGE_POSITIONS - planned.storage];
    if (shift != 0 && dispatch->parameters == launch->parameters)
        dispatch->parameters =
            memcpy(queueing->moved_parameters, launch->parameters, launch->parameter_bytes);
    if (shift != 0)
        parameters_move(queueing->moved_parameters, tensor, has_memory, shift, &planned.range);

    int block = has_memory
                    ? planned.storage - STORAGE_OPERANDS - queueing->schedule->steps.operand_count
                    : -1;
    struct place place = {block >= 0 ? queueing->blocks[block] : NULL};
    if (block < 0 && has_memory)
        place = queueing->places[planned.storage];
    dispatch->bindings[tensor] =
        (struct binding){place.buffer, place.offset + planned.range.offset, planned.range.bytes,
                         .is_written = launch->written >> tensor & 1};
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
    if (run->is_due && !run->is_due[launch->step])
        return VKE_OK;
    if (run->nanoseconds)
        TRY(queue_start_timing(run->device,
                               &run->nanoseconds[smaller(launch->step, run->timed_steps - 1)]));
    struct dispatch dispatch = {.pipeline = queueing->pipelines[launch->shader],
                                .parameters = launch->parameters,
                                .parameter_bytes = launch->parameter_bytes,
                                .binding_count = launch->binding_count};
    for (int tensor = 0; tensor < launch->binding_count; tensor++)
        bind_tensor(queueing, launch, tensor, &dispatch);
    dispatch.condition = run->condition ? run->condition->storage->buffer : NULL;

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

static void move_tracks(const struct queueing *queueing, const struct planned_repeat *repeat,
                        int64_t times)
{
    for (int index = 0; index < repeat->move_count; index++)
        queueing->tracks[repeat->moves[index].track] += times * repeat->moves[index].shift;
}

// `within` is the repeat whose launches these are, or null.
// NOLINTNEXTLINE(misc-no-recursion): as deep as repeats nest, each of which at least halves a step
static vke_status queue_launches(const struct queueing *queueing, int first, int end,
                                 const struct planned_repeat *within)
{
    for (int index = first; index < end;) {
        const struct planned_launch *launch = &queueing->schedule->launches[index];
        const struct planned_repeat *repeat =
            within && index == first ? within->inner : launch->repeat;
        if (!repeat) {
            TRY(queue_launch(queueing, launch));
            index++;
            continue;
        }
        for (int64_t turn = 0; turn < repeat->count; turn++) {
            TRY(queue_launches(queueing, index, repeat->end, repeat));
            move_tracks(queueing, repeat, turn + 1 < repeat->count ? 1 : -turn);
        }
        index = repeat->end;
    }
    return VKE_OK;
}

static vke_status queue_steps(const struct queueing *queueing)
{
    const struct schedule *schedule = queueing->schedule;
    struct run *run = queueing->run;
    for (int block = 0; block < schedule->scratch_count; block++)
        TRY(run_note_scratch(run, buffer_create(run->device, schedule->scratch_bytes[block],
                                                &queueing->blocks[block])));
    return queue_launches(queueing, 0, schedule->launch_count, NULL);
}

vke_status dispatch_schedule(struct run *run, int variant, const struct place *places,
                             const int64_t *first_positions)
{
    const struct schedule *schedule = &run->program->plan.schedules[variant];
    uint64_t moved_parameters[DISPATCH_MAX_PARAMETER_BYTES / sizeof(uint64_t)];
    struct queueing queueing = {
        run,
        schedule,
        run->program->pipelines[variant],
        places,
        first_positions,
        calloc((size_t)schedule->scratch_count + 1, sizeof *queueing.blocks),
        calloc((size_t)schedule->track_count + 1, sizeof *queueing.tracks),
        moved_parameters};
    vke_status status =
        queueing.blocks && queueing.tracks ? queue_steps(&queueing) : fail_host_memory();
    for (int block = 0; queueing.blocks && block < schedule->scratch_count; block++)
        buffer_destroy(queueing.blocks[block]);
    free(queueing.blocks);
    free(queueing.tracks);
    return status;
}

vke_status dispatch_whole(struct run *run, vke_tensor *const operands[],
                          vke_tensor *const results[])
{
    int given = run->program->plan.schedules[0].steps.operand_count,
        count = given - (run->program->result_count - 1);
    struct place *places = calloc((size_t)STORAGE_OPERANDS + (size_t)given, sizeof *places);
    if (!places)
        return fail_host_memory();
    for (int result = 0; result < run->program->result_count; result++)
        places[result_storage(count, result)] = place_of(results[result], 0);
    for (int operand = 0; operand < count; operand++)
        places[STORAGE_OPERANDS + operand] = place_of(operands[operand], 0);
    vke_status status = dispatch_schedule(run, 0, places, NULL);
    free(places);
    return status;
}
