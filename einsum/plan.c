// Creating and inspecting plans.
#include "einsum/plan.h"

#include "einsum/describe.h"
#include "einsum/shape.h"
#include "runtime/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define OTHER_PROGRAM_BYTES (16 * MIB)

vke_status read_sized_struct(const void *given, void *own, size_t own_bytes, const char *name)
{
    size_t bytes = *(const size_t *)given;
    if (bytes < sizeof bytes)
        return fail(VKE_ERROR_ARGUMENT, "set `struct_size` to sizeof(%s)", name);
    for (size_t index = own_bytes; index < bytes; index++)
        if (((const char *)given)[index] != 0)
            return fail(VKE_ERROR_UNSUPPORTED,
                        "this %s sets a field that is newer than the library", name);
    memset(own, 0, own_bytes);
    memcpy(own, given, bytes < own_bytes ? bytes : own_bytes);
    return VKE_OK;
}

static vke_status read_options(vke_device *device, const vke_plan_params *params,
                               struct plan_options *options)
{
    if (!(params->effort_seconds >= 0) || isinf(params->effort_seconds))
        return fail(VKE_ERROR_ARGUMENT,
                    "the effort is %g seconds, but must be finite and 0 or more",
                    params->effort_seconds);
    if (!(params->work_limit >= 0))
        return fail(VKE_ERROR_ARGUMENT, "the work limit is %g, but must be 0 or more",
                    params->work_limit);
    if (params->path_length < 0 || params->sliced_label_count < 0 || params->min_slices < 0)
        return fail(VKE_ERROR_ARGUMENT,
                    "`path_length`, `sliced_label_count` and `min_slices` must be 0 or more");
    if (params->path_length > 0)
        REQUIRE(params->path);
    struct progress progress = device_progress(device);
    *options = device->plan_options;
    options->effort =
        (struct effort){params->effort_seconds, params->seed, progress.function, progress.context};
    options->path = params->path;
    options->path_length = params->path_length;
    options->memory_limit =
        params->memory_limit == VKE_NO_MEMORY_LIMIT ? INFINITY : (double)params->memory_limit;
    options->work_limit = params->work_limit;
    options->min_slices = params->min_slices;
    options->describes_refused_work = true;
    return VKE_OK;
}

static vke_status read_slicing(struct arena *arena, const vke_plan_params *params,
                               const struct bound_spec *bound, struct plan_options *options)
{
    if (params->sliced_label_count == 0)
        return VKE_OK;
    REQUIRE(params->sliced_labels);
    REQUIRE(params->slice_extents);
    struct sliced_label *sliced = NULL;
    TRY(ARENA_NEW(arena, sliced, params->sliced_label_count));
    for (int index = 0; index < params->sliced_label_count; index++) {
        int name = params->sliced_labels[index];
        int64_t label =
            name < 0 ? bound->names.count - 1 - (int64_t)name : labels_find(bound->names, name);
        if (label < 0 || label >= bound->problem.label_count)
            return fail(VKE_ERROR_ARGUMENT, "there is no label %d to slice", name);
        sliced[index] = (struct sliced_label){(int)label, params->slice_extents[index]};
    }
    options->sliced = sliced;
    options->sliced_count = params->sliced_label_count;
    options->slicing_is_final = true;
    return VKE_OK;
}

static vke_status describe_path(vke_plan *plan, const struct problem *problem)
{
    const struct orders *orders = &plan->program->strategy.orders;
    int length = 0, *path = NULL;
    for (int index = 0; index < orders->count; index++)
        length += orders->networks[index].factors.count - 1;
    // Over an empty label nothing is ordered, and any path will do.
    bool is_free = length == 0 && problem->operand_count > 0 && problem_has_empty_label(problem);
    plan->info.path_length = is_free ? problem->operand_count - 1 : length;
    TRY(ARENA_NEW(&plan->arena, path, 2 * (size_t)plan->info.path_length));
    plan->info.path = path;
    for (int index = 0; is_free && index < plan->info.path_length; index++)
        path[2 * index + 1] = 1;
    for (const struct network_order *order = orders->networks;
         length > 0 && order < orders->networks + orders->count; order++) {
        TRY(path_from_pairs(&plan->arena, order->factors, order->term_count, order->pairs, path));
        path += 2 * (size_t)(order->factors.count - 1);
    }
    return VKE_OK;
}

static vke_status describe_slicing(vke_plan *plan, struct label_set names)
{
    const struct slicing *slicing = &plan->program->strategy.slicing;
    int *labels = NULL;
    int64_t *extents = NULL;
    TRY(ARENA_NEW(&plan->arena, labels, slicing->count));
    TRY(ARENA_NEW(&plan->arena, extents, slicing->count));
    for (int index = 0; index < slicing->count; index++) {
        int label = slicing->sliced[index].label;
        labels[index] = label < names.count ? names.labels[label] : names.count - 1 - label;
        extents[index] = slicing->sliced[index].piece;
    }
    plan->info.slices = slicing->slices;
    plan->info.sliced_labels = labels;
    plan->info.slice_extents = extents;
    plan->info.sliced_label_count = slicing->count;
    plan->info.combine_spec = slicing_combine_spec(slicing->reduction);
    plan->info.combines_by_adding =
        slicing->reduction == REDUCTION_SUM || slicing->reduction == REDUCTION_MEAN;
    return VKE_OK;
}

static vke_status describe(vke_plan *plan, const struct bound_spec *bound)
{
    const struct program *program = plan->program;
    const struct strategy *strategy = &program->strategy;
    plan->info = (vke_plan_info){.dtype = program->dtype,
                                 .rank = program->rank,
                                 .shape = program->shape,
                                 .multiply_adds = strategy->multiply_adds,
                                 .largest_intermediate = strategy->plans[0].largest_intermediate,
                                 .peak_memory = strategy->peak_bytes,
                                 .step_count = strategy->plans[0].step_count};
    TRY(describe_path(plan, &bound->problem));
    TRY(describe_slicing(plan, bound->names));
    return describe_steps(&plan->arena, program, &plan->steps);
}

static vke_status build(vke_plan *plan, const vke_plan_params *params, struct arena *arena)
{
    vke_tensor *const *operands = params->operand_count > 0 ? params->operands : NULL;
    struct plan_options options;
    struct bound_spec bound;
    TRY(request_copy(&plan->arena, params, &plan->request));
    if (operands && vke_tensor_device(operands[0]) != plan->device)
        return fail(VKE_ERROR_ARGUMENT, "the operands are on another device than the plan");
    TRY(read_options(plan->device, params, &options));
    TRY(request_bind(arena, &plan->request, operands, NULL, &bound));
    TRY(request_digest(&plan->request, operands, NULL, &plan->layouts));
    TRY(read_slicing(arena, params, &bound, &options));
    TRY(program_plan(plan->device, &bound, &options, &plan->program));
    if (!params->spec)
        plan->program->names.count = 0;
    log_program(plan->device, plan->program);

    const struct strategy *strategy = &plan->program->strategy;
    plan->options = plan->device->plan_options;
    plan->options.memory_limit = options.memory_limit;
    plan->options.work_limit = options.work_limit;
    plan->options.orders = strategy->orders;
    plan->options.sliced = strategy->slicing.sliced;
    plan->options.sliced_count = strategy->slicing.count;
    return describe(plan, &bound);
}

vke_status vke_plan_create(vke_device *device, const vke_plan_params *params, vke_plan **plan)
{
    REQUIRE(plan);
    *plan = NULL;
    REQUIRE(device);
    REQUIRE(params);
    vke_plan_params own;
    TRY(read_sized_struct(params, &own, sizeof own, "vke_plan_params"));
    vke_plan *made = calloc(1, sizeof *made);
    if (!made)
        return fail_host_memory();
    made->device = device;
    shared_retain(&device->shared);
    pthread_mutex_init(&made->lock, NULL);
    cache_initialise(&made->other_programs, OTHER_PROGRAM_BYTES);
    struct arena arena = {0};
    vke_status status = build(made, &own, &arena);
    arena_free(&arena);
    if (status == VKE_OK)
        *plan = made;
    else
        vke_plan_release(made);
    return status;
}

void vke_plan_release(vke_plan *plan)
{
    if (!plan)
        return;
    cache_destroy(&plan->other_programs);
    shared_release((struct shared *)plan->program);
    pthread_mutex_destroy(&plan->lock);
    arena_free(&plan->arena);
    vke_device_release(plan->device);
    free(plan);
}

vke_status vke_plan_check(const vke_plan *plan)
{
    REQUIRE(plan);
    if (plan->program->strategy.refusal)
        return fail(VKE_ERROR_LIMIT, "%s", plan->program->strategy.refusal);
    for (int operand = 0; operand < plan->request.operand_count; operand++)
        TRY(shape_check(plan->request.ranks[operand], plan->request.shapes[operand]));
    return shape_check(plan->info.rank, plan->info.shape);
}

const vke_plan_info *vke_plan_get_info(const vke_plan *plan)
{
    return plan ? &plan->info : NULL;
}

const vke_plan_step *vke_plan_get_step(const vke_plan *plan, int index)
{
    return plan && index >= 0 && index < plan->info.step_count ? &plan->steps[index] : NULL;
}
