// Creating and inspecting plans.
#include "einsum/plan.h"

#include "einsum/checks.h"
#include "einsum/describe.h"
#include "einsum/shape.h"
#include "runtime/numbers.h"

#include <math.h>
#include <stdlib.h>

#define OTHER_PROGRAM_BYTES (16 * MIB)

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
    double memory =
        params->memory_limit == VKE_NO_MEMORY_LIMIT ? INFINITY : (double)params->memory_limit;
    *options = (struct plan_options){
        {memory, params->work_limit, params->min_slices, .describes_refused_work = true},
        {{params->effort_seconds, params->seed}, params->path, params->path_length},
        device->kernel_options};
    options->kernels.may_narrow = params->allows_narrowing != 0;
    return VKE_OK;
}

static vke_status read_slicing(struct arena *arena, const vke_plan_params *params,
                               const struct bound_spec *bound, struct plan_limits *limits)
{
    if (params->sliced_label_count == 0)
        return VKE_OK;
    REQUIRE(params->sliced_labels);
    REQUIRE(params->slice_extents);
    struct sliced_label *sliced = NULL;
    TRY(ARENA_NEW(arena, sliced, params->sliced_label_count));
    for (int index = 0; index < params->sliced_label_count; index++) {
        int name = params->sliced_labels[index], label = 0;
        while (label < bound->problem.label_count && bound_label_number(bound, label) != name)
            label++;
        if (label == bound->problem.label_count)
            return fail(VKE_ERROR_ARGUMENT, "there is no label %d to slice", name);
        sliced[index] = (struct sliced_label){label, params->slice_extents[index]};
    }
    limits->sliced = sliced;
    limits->sliced_count = params->sliced_label_count;
    limits->slicing_is_final = true;
    return VKE_OK;
}

static vke_status describe_path(vke_plan *plan, const struct problem *problem)
{
    const struct orders *orders = &plan->program->plan.orders;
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

static vke_status describe_slicing(vke_plan *plan, const struct bound_spec *bound)
{
    const struct slicing *slicing = &plan->program->plan.slicing;
    int *labels = NULL;
    int64_t *extents = NULL;
    TRY(ARENA_NEW(&plan->arena, labels, slicing->count));
    TRY(ARENA_NEW(&plan->arena, extents, slicing->count));
    for (int index = 0; index < slicing->count; index++) {
        labels[index] = bound_label_number(bound, slicing->sliced[index].label);
        extents[index] = slicing->sliced[index].piece;
    }
    plan->info.slices = slicing->slices;
    plan->info.sliced_labels = labels;
    plan->info.slice_extents = extents;
    plan->info.sliced_label_count = slicing->count;
    enum reduction_id joint = slicing_joint_of_ranges(slicing);
    plan->info.strips_exponent = bound->problem.strips_exponent;
    plan->info.combine_spec =
        plan->info.strips_exponent ? STRIPPED_COMBINE_SPEC : slicing_combine_spec(joint);
    plan->info.combines_by_adding = joint == REDUCTION_SUM && !plan->info.strips_exponent;
    return VKE_OK;
}

static vke_status describe(vke_plan *plan, const struct bound_spec *bound, struct watch *watch)
{
    const struct program *program = plan->program;
    const struct step_list *steps = &program->plan.schedules[0].steps;
    plan->info = (vke_plan_info){.dtype = program->results[0].dtype,
                                 .rank = program->results[0].rank,
                                 .shape = program->results[0].shape,
                                 .multiply_adds = program->plan.multiply_adds,
                                 .largest_intermediate = steps->largest_intermediate,
                                 .peak_memory = program->plan.peak_bytes,
                                 .step_count = steps->count,
                                 .result_count = program->result_count - bound->problem.gives_ties};
    TRY(describe_path(plan, &bound->problem));
    TRY(describe_slicing(plan, bound));
    return describe_steps(&plan->arena, program, watch, &plan->steps);
}

// Without a limit or a slicing of the caller's, it keeps to what the device has free now, if it
// can. A range of slices could not be made smaller when it runs.
static vke_status plan_within_budget(vke_device *device, const struct bound_spec *bound,
                                     struct plan_options options, struct program **program)
{
    double room = (double)device_available_bytes(device->runtime);
    for (int result = 0; result < bound->problem.result_count; result++)
        room -= problem_result_size(&bound->problem, result) *
                dtype_facts[bound->results[result].dtype].bytes;
    bool is_short =
        room < (double)device_capabilities(device->runtime)->heap_bytes * PLAN_DEFAULT_HEAP_SHARE;
    if (options.limits.memory == 0 && !options.limits.slicing_is_final && room > 0 && is_short) {
        options.limits.room = room;
        TRY(program_plan(device, bound, &options, program));
        if (!(*program)->plan.refusal)
            return VKE_OK;
        shared_release(&(*program)->shared);
        *program = NULL;
        options.limits.room = 0;
    }
    return program_plan(device, bound, &options, program);
}

static vke_status build(vke_plan *plan, const vke_plan_params *params, struct arena *arena)
{
    vke_tensor *const *operands = params->operand_count > 0 ? params->operands : NULL;
    struct plan_options options;
    struct bound_spec bound;
    TRY(request_copy(&plan->arena, params, &plan->request));
    if (operands && vke_tensor_device(operands[0]) != plan->recipe.device)
        return fail(VKE_ERROR_ARGUMENT, "the operands are on another device than the plan");
    TRY(read_options(plan->recipe.device, params, &options));
    struct progress progress = device_progress(plan->recipe.device);
    options.watch = &(struct watch){progress.function, progress.context};
    TRY(watch_check(options.watch));
    TRY(request_bind(arena, &plan->request, operands, (struct destination){0}, &bound));
    TRY(read_slicing(arena, params, &bound, &options.limits));
    TRY(plan_within_budget(plan->recipe.device, &bound, options, &plan->program));
    plan->program->keeps_sources = true;
    log_program(plan->recipe.device, plan->program);

    const struct plan *first = &plan->program->plan;
    plan->recipe.options = (struct plan_options){
        {options.limits.memory, options.limits.work, .sliced = first->slicing.sliced,
         .sliced_count = first->slicing.count, .sliced_are_nested = true},
        {.known = first->orders},
        options.kernels};
    plan->recipe.first = plan->program;
    struct destination destination = {bound.problem.result_count - bound.problem.gives_ties,
                                      .cotangent =
                                          bound.problem.has_cotangent ? bound.results : NULL};
    TRY(request_digest(&plan->request, operands, destination, &plan->recipe.first_layouts));
    return describe(plan, &bound, options.watch);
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
    made->recipe = (struct recipe){device, &made->request, &made->programs};
    shared_retain(&device->shared);
    cache_initialise(&made->programs, OTHER_PROGRAM_BYTES);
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
    cache_destroy(&plan->programs);
    shared_release((struct shared *)plan->program);
    arena_free(&plan->arena);
    vke_device_release(plan->recipe.device);
    free(plan);
}

vke_status vke_plan_check(const vke_plan *plan)
{
    REQUIRE(plan);
    if (plan->program->plan.refusal)
        return fail(VKE_ERROR_LIMIT, "%s", plan->program->plan.refusal);
    for (int operand = 0; operand < plan->request.operand_count; operand++)
        TRY(shape_check(plan->request.ranks[operand], plan->request.shapes[operand]));
    for (int index = 0; index < plan->info.result_count; index++)
        TRY(shape_check(plan->program->results[index].rank, plan->program->results[index].shape));
    return VKE_OK;
}

const vke_plan_info *vke_plan_get_info(const vke_plan *plan)
{
    return plan ? &plan->info : NULL;
}

const vke_plan_result *vke_plan_get_result(const vke_plan *plan, int index)
{
    return plan && index >= 0 && index < plan->info.result_count ? &plan->program->results[index]
                                                                 : NULL;
}

const vke_plan_step *vke_plan_get_step(const vke_plan *plan, int index)
{
    return plan && index >= 0 && index < plan->info.step_count ? &plan->steps[index] : NULL;
}
