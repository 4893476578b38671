// Running a program: binding its launches to memory, and queueing them in dispatches of bounded
// size.
#include "einsum/program.h"
#include "runtime/numbers.h"
#include "runtime/queue.h"

#include <stdlib.h>

struct run {
    const struct program *program;
    struct device *device;
    vke_tensor *const *operands;
    const vke_tensor *result;
    struct buffer **scratch;
    struct progress progress;
    double cost_queued, cost_reported;
};

static struct binding resolve(const struct run *run, const struct plan_binding *planned)
{
    struct binding binding = {NULL, planned->offset, planned->bytes};
    int operand = planned->storage - STORAGE_OPERANDS,
        block = operand - run->program->plan.operand_count;
    if (block >= 0) {
        binding.buffer = run->scratch[block];
    } else if (planned->storage != STORAGE_POSITIONS) {
        const vke_tensor *tensor =
            planned->storage == STORAGE_RESULT ? run->result : run->operands[operand];
        binding.buffer = tensor->storage->buffer;
        binding.offset += tensor->offset * dtype_facts[tensor->dtype].bytes / BINDING_ALIGNMENT *
                          BINDING_ALIGNMENT;
    }
    return binding;
}

static vke_status report_progress(struct run *run)
{
    if (!run->progress.function || run->cost_queued - run->cost_reported <
                                       device_capabilities(run->device)->max_submit_cost / 2)
        return VKE_OK;
    run->cost_reported = run->cost_queued;
    if (!run->progress.function(run->progress.context, run->cost_queued / run->program->plan.cost))
        return fail(VKE_ERROR_CANCELLED, "the operation was cancelled");
    return VKE_OK;
}

static vke_status queue_launch(struct run *run, const struct plan_launch *launch)
{
    const struct capabilities *capabilities = device_capabilities(run->device);
    struct dispatch dispatch = {.pipeline = run->program->pipelines[launch->shader],
                                .parameters = launch->parameters,
                                .parameter_bytes = launch->parameter_bytes,
                                .binding_count = launch->binding_count};
    for (int index = 0; index < launch->binding_count; index++)
        dispatch.bindings[index] = resolve(run, &launch->bindings[index]);
    dispatch.bindings[0].is_written = true;

    int64_t parts = larger((int64_t)(launch->cost / capabilities->max_submit_cost) + 1,
                           divide_up(launch->workgroups, capabilities->max_workgroups));
    int64_t part = larger(divide_up(launch->workgroups, parts),
                          smaller(capabilities->compute_units, capabilities->max_workgroups));
    for (int64_t first = 0; first < launch->workgroups; first += part) {
        TRY(report_progress(run));
        dispatch.first_workgroup = (uint32_t)first;
        dispatch.workgroups = (uint32_t)smaller(part, launch->workgroups - first);
        dispatch.cost = launch->cost * dispatch.workgroups / (double)launch->workgroups;
        TRY(queue_dispatch(run->device, &dispatch));
        run->cost_queued += dispatch.cost;
    }
    return VKE_OK;
}

static vke_status queue_all(struct run *run)
{
    const struct plan *plan = &run->program->plan;
    for (int block = 0; block < plan->scratch_count; block++)
        TRY(buffer_create(run->device, plan->scratch_bytes[block], &run->scratch[block]));
    for (int index = 0; index < plan->launch_count; index++)
        TRY(queue_launch(run, &plan->launches[index]));
    return VKE_OK;
}

vke_status program_run(const struct program *program, vke_tensor *const operands[],
                       vke_tensor *result, struct progress progress)
{
    struct run run = {program, result->storage->device->runtime, operands, result,
                      .progress = progress};
    int blocks = program->plan.scratch_count;
    if (!(run.scratch = calloc((size_t)blocks + 1, sizeof(struct buffer *))))
        return fail_host_memory();
    vke_status status = queue_all(&run);
    for (int block = 0; block < blocks; block++)
        buffer_destroy(run.scratch[block]);
    free(run.scratch);
    return status;
}
