// Running plans.
#include "einsum/checks.h"
#include "einsum/plan.h"
#include "einsum/shape.h"

#include <inttypes.h>

static vke_status check_operands(const vke_plan *plan, int count, vke_tensor *const operands[],
                                 const vke_tensor *target)
{
    const vke_plan_params *request = &plan->request;
    vke_device *device = plan->recipe.device;
    if (count != request->operand_count)
        return fail(VKE_ERROR_ARGUMENT, "the plan is for %d operands, but is given %d",
                    request->operand_count, count);
    if (count > 0 || target)
        TRY(check_tensors(count, operands, target, &device));
    if (device != plan->recipe.device)
        return fail(VKE_ERROR_ARGUMENT, "the tensors are on another device than the plan");
    for (int index = 0; index < count; index++) {
        const vke_tensor *operand = operands[index];
        if (operand->dtype != request->dtypes[index])
            return fail(VKE_ERROR_DTYPE, "operand %d is %s, but the plan is for %s", index,
                        dtype_facts[operand->dtype].name, dtype_facts[request->dtypes[index]].name);
        if (!shapes_equal(operand->rank, operand->shape, request->ranks[index],
                          request->shapes[index]))
            return fail(VKE_ERROR_SHAPE, "operand %d has shape %s, but the plan is for %s", index,
                        shape_text(operand->rank, operand->shape).text,
                        shape_text(request->ranks[index], request->shapes[index]).text);
    }
    return VKE_OK;
}

static vke_status read_run_params(const vke_plan *plan, const vke_run_params *given,
                                  struct run_options *options)
{
    vke_run_params params = {0};
    if (given)
        TRY(read_sized_struct(given, &params, sizeof params, "vke_run_params"));
    int64_t slices = plan->info.slices;
    if (params.first_slice < 0 || params.first_slice > slices || params.slice_count < 0 ||
        params.slice_count > slices - params.first_slice)
        return fail(VKE_ERROR_ARGUMENT,
                    "%" PRId64 " slices from slice %" PRId64
                    " on are not among the plan's %" PRId64,
                    params.slice_count, params.first_slice, slices);
    *options = (struct run_options){{params.progress, params.progress_context},
                                    params.first_slice,
                                    params.slice_count == slices ? 0 : params.slice_count,
                                    params.step_seconds,
                                    plan->info.step_count};
    if (!params.progress)
        options->progress = device_progress(plan->recipe.device);
    return VKE_OK;
}

vke_status plan_prepare_run(const vke_plan *plan, int count, vke_tensor *const operands[],
                            const vke_tensor *target, const vke_run_params *params,
                            struct recipe *recipe, struct run_options *options)
{
    TRY(check_operands(plan, count, operands, target));
    TRY(read_run_params(plan, params, options));
    // Other layouts may need more memory. Only a whole run can be sliced further to fit.
    *recipe = plan->recipe;
    recipe->options.limits.slicing_is_final = options->first_slice > 0 || options->slice_count > 0;
    return VKE_OK;
}

// Whether writing into the target is the same as writing a new result.
static bool is_like_new(const vke_plan *plan, vke_tensor *const operands[],
                        const vke_plan_result *result, const vke_tensor *target)
{
    bool is_like = target->dtype == result->dtype && tensor_is_row_major(target) &&
                   shapes_equal(target->rank, target->shape, result->rank, result->shape) &&
                   tensor_layout(target, NULL).misalignment == 0;
    for (int index = 0; is_like && index < plan->request.operand_count; index++)
        is_like = tensor_layout(operands[index], target).overlap == OVERLAP_NONE;
    return is_like;
}

// Makes the results if they are null.
static vke_status run(vke_plan *plan, int count, vke_tensor *const operands[],
                      const vke_run_params *params, int result_count, vke_tensor *results[])
{
    struct recipe recipe;
    struct run_options options;
    TRY(vke_plan_check(plan));
    if (plan->request.gives_gradients)
        return fail(VKE_ERROR_ARGUMENT, "the plan has gradients: use vke_plan_run_gradient()");
    if (result_count != plan->info.result_count)
        return fail(VKE_ERROR_ARGUMENT, "the plan has %d result%s, but this call gives %d%s",
                    plan->info.result_count, plan->info.result_count == 1 ? "" : "s", result_count,
                    result_count == 1 ? ": use vke_plan_run_many()" : "");
    TRY(plan_prepare_run(plan, count, operands, results[0], params, &recipe, &options));
    options.targets_are_like_new = true;
    for (int index = 0; index < result_count; index++)
        options.targets_are_like_new &=
            results[index] &&
            is_like_new(plan, operands, &plan->program->results[index], results[index]);
    return run_recipe(recipe, operands, &options, result_count, results);
}

vke_status vke_plan_run(vke_plan *plan, int count, vke_tensor *const operands[],
                        const vke_run_params *params, vke_tensor **result)
{
    REQUIRE(result);
    return vke_plan_run_many(plan, count, operands, params, 1, result);
}

vke_status vke_plan_run_into(vke_plan *plan, int count, vke_tensor *const operands[],
                             const vke_run_params *params, vke_tensor *result)
{
    REQUIRE(result);
    return run(plan, count, operands, params, 1, &result);
}

vke_status vke_plan_run_many(vke_plan *plan, int count, vke_tensor *const operands[],
                             const vke_run_params *params, int result_count, vke_tensor *results[])
{
    TRY(check_result_array(result_count, results));
    // `results` may point into `operands`, so it is written last.
    vke_tensor *made[SPEC_MAX_RESULTS] = {0};
    vke_status status = run(plan, count, operands, params, result_count, made);
    for (int index = 0; index < result_count; index++)
        results[index] = made[index];
    return status;
}

vke_status vke_plan_run_many_into(vke_plan *plan, int count, vke_tensor *const operands[],
                                  const vke_run_params *params, int result_count,
                                  vke_tensor *const results[])
{
    vke_tensor *targets[SPEC_MAX_RESULTS] = {0};
    TRY(copy_targets(result_count, results, targets));
    return run(plan, count, operands, params, result_count, targets);
}
