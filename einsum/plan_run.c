// Running plans.
#include "einsum/checks.h"
#include "einsum/plan.h"
#include "einsum/run.h"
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

// Whether writing into the target is the same as writing a new result.
static bool is_like_new(const vke_plan *plan, vke_tensor *const operands[],
                        const vke_tensor *target)
{
    bool is_like = target->dtype == plan->info.dtype && tensor_is_row_major(target) &&
                   shapes_equal(target->rank, target->shape, plan->info.rank, plan->info.shape) &&
                   tensor_layout(target, NULL).misalignment == 0;
    for (int index = 0; is_like && index < plan->request.operand_count; index++)
        is_like = tensor_layout(operands[index], target).overlap == OVERLAP_NONE;
    return is_like;
}

// Makes `*result` if it is null.
static vke_status run(vke_plan *plan, int count, vke_tensor *const operands[],
                      const vke_run_params *params, vke_tensor **result)
{
    struct run_options options;
    TRY(vke_plan_check(plan));
    TRY(check_operands(plan, count, operands, *result));
    TRY(read_run_params(plan, params, &options));
    options.target_is_like_new = *result && is_like_new(plan, operands, *result);
    // Other layouts may need more memory. Only a whole run can be sliced further to fit.
    struct recipe recipe = plan->recipe;
    recipe.options.limits.slicing_is_final = options.first_slice > 0 || options.slice_count > 0;
    return run_recipe(recipe, operands, &options, result);
}

vke_status vke_plan_run(vke_plan *plan, int count, vke_tensor *const operands[],
                        const vke_run_params *params, vke_tensor **result)
{
    REQUIRE(result);
    // `result` may point into `operands`, so it is written last.
    vke_tensor *made = NULL;
    vke_status status = run(plan, count, operands, params, &made);
    *result = made;
    return status;
}

vke_status vke_plan_run_into(vke_plan *plan, int count, vke_tensor *const operands[],
                             const vke_run_params *params, vke_tensor *result)
{
    REQUIRE(result);
    return run(plan, count, operands, params, &result);
}
