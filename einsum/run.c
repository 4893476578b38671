#include "einsum/run.h"

#include "einsum/describe.h"
#include "einsum/indices.h"
#include "einsum/moderation.h"
#include "einsum/slices.h"
#include "runtime/log.h"
#include "runtime/numbers.h"
#include "runtime/queue.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

// Scratch memory below this is not worth asking the driver's budget about, and with less room than
// this a plan would be all slices.
#define NOTABLE_BYTES (16.0 * MIB)
#define LEAST_ROOM_BYTES (256.0 * KIB)

// A call in hand. Its recipe doubts the operands until they have been checked, so that no program
// that replaces another assumes too much.
struct call {
    struct recipe recipe;
    vke_tensor *const *operands;
    struct destination destination;
    vke_tensor *const *results;
};

static vke_status run_all(struct run *run, vke_tensor *const operands[],
                          vke_tensor *const results[], const struct run_options *options)
{
    const struct plan *plan = &run->program->plan;
    int64_t count = options->slice_count > 0 ? options->slice_count
                                             : plan->slicing.slices - options->first_slice;
    run->cost = plan->cost * (double)count / (double)plan->slicing.slices;
    return plan->slicing.count > 0 || count == 0
               ? run_slices(run, operands, results, options->first_slice, count)
               : dispatch_whole(run, operands, results);
}

static vke_status run_timed(struct run *run, vke_tensor *const operands[],
                            vke_tensor *const results[], const struct run_options *options)
{
    if (!(run->nanoseconds = calloc((size_t)run->timed_steps, sizeof(double))))
        return fail_host_memory();
    vke_status status = queue_start_timing(run->device, run->nanoseconds);
    if (status == VKE_OK) {
        status = run_all(run, operands, results, options);
        vke_status stopped = queue_stop_timing(run->device);
        status = status == VKE_OK ? stopped : status;
        if (status == VKE_OK)
            log_timings(results[0]->storage->device, run->program, run->nanoseconds,
                        run->timed_steps);
        for (int step = 0; options->step_seconds && step < run->timed_steps; step++)
            options->step_seconds[step] = run->nanoseconds[step] * 1e-9;
    }
    free(run->nanoseconds);
    run->nanoseconds = NULL;
    // The log must not make a call fail on a device without timestamps.
    return status == VKE_ERROR_UNSUPPORTED && !options->step_seconds
               ? run_all(run, operands, results, options)
               : status;
}

static vke_status run_noting_lack(const struct program *program, vke_tensor *const operands[],
                                  vke_tensor *const results[], const struct run_options *options,
                                  bool *lacked_scratch)
{
    struct run run = {program, results[0]->storage->device->runtime, options->condition,
                      options->progress};
    if (options->step_seconds)
        run.timed_steps = options->step_count;
    else if (log_wants(run.device, VKE_LOG_TIMINGS))
        run.timed_steps = program->plan.schedules[0].steps.count;
    vke_status status = run.timed_steps > 0 ? run_timed(&run, operands, results, options)
                                            : run_all(&run, operands, results, options);
    *lacked_scratch = status == VKE_ERROR_MEMORY && run.lacked_scratch;
    return status;
}

vke_status run_program(const struct program *program, vke_tensor *const operands[],
                       vke_tensor *const results[], const struct run_options *options)
{
    return run_noting_lack(program, operands, results, options, &(bool){0});
}

// Replaces the program by one whose scratch memory is within `bytes`, if there is one. The limit is
// a power of two, so that the same few programs serve while other processes come and go.
static vke_status shrink(struct call *call, double bytes, struct program **program)
{
    struct program *smaller = NULL;
    if (bytes < LEAST_ROOM_BYTES)
        return VKE_ERROR_LIMIT;
    call->recipe.options.limits.room = exp2(floor(log2(bytes)));
    TRY(recipe_obtain(&call->recipe, call->operands, call->destination, &smaller));
    // An overwritten operand's detour is scratch memory that no limit takes away.
    bool is_smaller = smaller->plan.scratch_bytes < (*program)->plan.scratch_bytes;
    shared_release(is_smaller ? &(*program)->shared : &smaller->shared);
    *program = is_smaller ? smaller : *program;
    return is_smaller ? VKE_OK : VKE_ERROR_LIMIT;
}

// The driver's budget is an estimate, so a program that cannot be made to fit it is tried all the
// same.
static vke_status run_within_memory(struct call *call, const struct run_options *options,
                                    struct program **program)
{
    double needed = (*program)->plan.scratch_bytes;
    double available = needed < NOTABLE_BYTES
                           ? INFINITY
                           : (double)device_available_bytes(call->recipe.device->runtime);
    vke_status status = needed > available ? shrink(call, available, program) : VKE_OK;
    if (status != VKE_ERROR_LIMIT)
        TRY(status);
    for (bool lacked_scratch = false;;) {
        status = run_noting_lack(*program, call->operands, call->results, options, &lacked_scratch);
        if (!lacked_scratch)
            return status;
        char cause[256];
        (void)snprintf(cause, sizeof cause, "%s", error_message());
        status = shrink(call, (*program)->plan.scratch_bytes / 2, program);
        TRY(status == VKE_ERROR_LIMIT ? fail(VKE_ERROR_MEMORY, "%s", cause) : status);
    }
}

vke_status run_zeroing(vke_tensor *tensor)
{
    int64_t size = vke_tensor_size(tensor);
    vke_tensor *flat = NULL;
    TRY(vke_tensor_view(tensor, 1, &size, (int64_t[]){1}, 0, &flat));
    char spec[48];
    (void)snprintf(spec, sizeof spec, "->i; i=%" PRId64 "; 0", size);
    vke_plan_params request = request_of(spec, 0);
    struct recipe recipe = recipe_of(tensor->storage->device, &request);
    struct program *program = NULL;
    vke_status status = recipe_obtain(&recipe, NULL, (struct destination){1, &flat}, &program);
    if (status == VKE_OK) {
        status = run_program(program, NULL, &flat, &(struct run_options){0});
        shared_release(&program->shared);
    }
    vke_tensor_release(flat);
    return status;
}

static vke_status allocate_results(vke_device *device, const struct program *program,
                                   vke_tensor *results[])
{
    int index = 0;
    do {
        const vke_plan_result *result = &program->results[index];
        TRY(tensor_allocate(device, result->dtype, result->rank, result->shape, &results[index]));
        if (program->leaves_zeros[index])
            TRY(run_zeroing(results[index]));
    } while (++index < program->result_count);
    return VKE_OK;
}

static vke_status run_after_check(struct call *call, const struct run_options *options,
                                  struct program **program)
{
    bool are_moderate = false;
    TRY(check_moderation(call->recipe.request->operand_count, call->operands, &(*program)->plan,
                         &are_moderate));
    call->recipe.options.doubts_operands = !are_moderate;
    if (!are_moderate) {
        struct program *doubting = NULL;
        TRY(recipe_obtain(&call->recipe, call->operands, call->destination, &doubting));
        shared_release(&(*program)->shared);
        *program = doubting;
    }
    return run_within_memory(call, options, program);
}

struct half_of_progress {
    struct progress whole;
    int half;
};

static bool report_half(void *context, double fraction)
{
    const struct half_of_progress *part = context;
    return part->whole.function(part->whole.context, (part->half + fraction) / 2);
}

// Queues the program and one that doubts the operands. The device runs the one that suits them.
static vke_status run_both_ways(struct call *call, const struct run_options *options,
                                struct program **program)
{
    struct program *doubting = NULL;
    vke_tensor *conditions[2] = {0};
    TRY(recipe_obtain(&call->recipe, call->operands, call->destination, &doubting));
    vke_status status = queue_moderation_check(call->recipe.request->operand_count, call->operands,
                                               &(*program)->plan, conditions);
    for (int doubts = 0; status == VKE_OK && doubts < 2; doubts++) {
        struct half_of_progress half = {options->progress, doubts};
        struct run_options own = *options;
        own.condition = conditions[doubts];
        own.progress = (struct progress){half.whole.function ? report_half : NULL, &half};
        call->recipe.options.doubts_operands = doubts;
        status = run_within_memory(call, &own, doubts ? &doubting : program);
    }
    vke_tensor_release(conditions[0]);
    vke_tensor_release(conditions[1]);
    shared_release(&doubting->shared);
    return status;
}

static vke_status run_as_suits_operands(struct call *call, const struct run_options *options,
                                        struct program **program)
{
    call->recipe.options.doubts_operands = true;
    if ((*program)->plan.operand_bound == 0)
        return run_within_memory(call, options, program);
    // To time the steps takes a wait in any case.
    return device_capabilities(call->recipe.device->runtime)->never_waits && !options->step_seconds
               ? run_both_ways(call, options, program)
               : run_after_check(call, options, program);
}

static vke_status run_directly(struct recipe recipe, vke_tensor *const operands[],
                               const struct run_options *options, int count, vke_tensor *results[])
{
    struct program *program = NULL;
    bool are_new = !results[0];
    struct destination destination = {
        count, are_new || options->targets_are_like_new ? NULL : results, options->cotangent};
    recipe.options.watch = &(struct watch){options->progress.function, options->progress.context};
    TRY(recipe_obtain(&recipe, operands, destination, &program));
    vke_status status = check_indices(&recipe, program, operands, destination);
    if (status == VKE_OK && are_new)
        status = allocate_results(recipe.device, program, results);
    if (status == VKE_OK)
        status = run_as_suits_operands(&(struct call){recipe, operands, destination, results},
                                       options, &program);
    shared_release(&program->shared);
    for (int index = 0; are_new && index < count; index++)
        tensor_keep_if(status, &results[index]);
    return status;
}

// `*written` is the target, or where that overlaps an operand, a new tensor like it.
static vke_status choose_detour(int count, vke_tensor *const operands[], vke_tensor *target,
                                vke_tensor **written)
{
    for (int operand = 0; operand < count; operand++)
        if (tensor_layout(operands[operand], target).overlap != OVERLAP_NONE)
            return tensor_allocate(target->storage->device, target->dtype, target->rank,
                                   target->shape, written);
    *written = target;
    return VKE_OK;
}

// The planner sees to the overlap of a single target. One of several must not change before the
// others have been computed.
vke_status run_recipe(struct recipe recipe, vke_tensor *const operands[],
                      const struct run_options *options, int result_count, vke_tensor *results[])
{
    if (result_count == 1 || !results[0])
        return run_directly(recipe, operands, options, result_count, results);
    vke_tensor *written[SPEC_MAX_RESULTS] = {0};
    vke_status status = VKE_OK;
    for (int index = 0; status == VKE_OK && index < result_count; index++)
        status =
            choose_detour(recipe.request->operand_count, operands, results[index], &written[index]);
    if (status == VKE_OK)
        status = run_directly(recipe, operands, options, result_count, written);
    vke_plan_params copying = request_of("...->...", 1);
    for (int index = 0; index < result_count; index++) {
        if (written[index] == results[index])
            continue;
        if (status == VKE_OK)
            status = run_directly(recipe_of(recipe.device, &copying), &written[index],
                                  &(struct run_options){0}, 1, &results[index]);
        vke_tensor_release(written[index]);
    }
    return status;
}
