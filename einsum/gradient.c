// Running for gradients. The cotangent goes behind the operands, and the gradients come back behind
// the value.
#include "einsum/checks.h"
#include "einsum/plan.h"

#include <string.h>

struct gradient_call {
    struct arena arena;
    int count;
    vke_tensor *const *operands;
    vke_tensor *cotangent;
    // Apart from the caller's arrays until the end, as those may point into the operands.
    vke_tensor **results;
    const bool *wanted;
};

// NOLINTBEGIN(bugprone-sizeof-expression): arrays of pointers
static vke_status run(struct gradient_call *call, struct recipe recipe, struct run_options options)
{
    vke_tensor **inputs = NULL;
    struct layout cotangent;
    int result_count = 1;
    call->wanted = recipe.request->wanted_gradients;
    for (int operand = 0; operand < call->count; operand++)
        result_count += call->wanted[operand];
    // One more may come, which only the slices of the run have a use for.
    TRY(ARENA_NEW(&call->arena, call->results, result_count + 1));
    TRY(ARENA_COPY(&call->arena, inputs, call->operands, call->count));
    if ((inputs[call->count] = call->cotangent)) {
        if (vke_tensor_device(call->cotangent) != recipe.device)
            return fail(VKE_ERROR_ARGUMENT, "the cotangent is on another device than the operands");
        cotangent = tensor_layout(call->cotangent, NULL);
        options.cotangent = &cotangent;
    }
    vke_status status = run_recipe(recipe, inputs, &options, result_count, call->results);
    vke_tensor_release(call->results[result_count]);
    return status;
}
// NOLINTEND(bugprone-sizeof-expression)

static vke_status finish(struct gradient_call *call, vke_status status, vke_tensor **value,
                         vke_tensor *gradients[])
{
    vke_tensor **next = call->results;
    *value = status == VKE_OK ? *next++ : NULL;
    for (int operand = 0; operand < call->count; operand++)
        gradients[operand] = status == VKE_OK && call->wanted[operand] ? *next++ : NULL;
    arena_free(&call->arena);
    return status;
}

static vke_status check_room(int count, vke_tensor **value, vke_tensor *gradients[])
{
    REQUIRE(value);
    vke_status status = check_operand_count(count);
    if (status == VKE_OK && count > 0 && !gradients)
        status = fail(VKE_ERROR_ARGUMENT, "the array of gradients is null");
    if (status != VKE_OK)
        *value = NULL;
    return status;
}

static vke_status run_spec(struct gradient_call *call, const char *spec, const bool *wanted)
{
    vke_plan_params given = request_of(spec, call->count), *request = NULL;
    vke_device *device = NULL;
    REQUIRE(spec);
    if (call->count == 0)
        return fail(VKE_ERROR_ARGUMENT, "a spec without operands has no gradient");
    TRY(check_tensors(call->count, call->operands, NULL, &device));
    given.operands = call->operands;
    given.gives_gradients = true;
    given.wanted_gradients = wanted;
    TRY(ARENA_NEW(&call->arena, request, 1));
    TRY(request_copy(&call->arena, &given, request));
    return run(call, recipe_of(device, request), (struct run_options){device_progress(device)});
}

vke_status vke_einsum_gradient(const char *spec, int count, vke_tensor *const operands[],
                               vke_tensor *cotangent, const bool *wanted, vke_tensor **value,
                               vke_tensor *gradients[])
{
    TRY(check_room(count, value, gradients));
    struct gradient_call call = {{0}, count, operands, cotangent};
    return finish(&call, run_spec(&call, spec, wanted), value, gradients);
}

static vke_status run_plan(struct gradient_call *call, vke_plan *plan, const vke_run_params *params)
{
    struct recipe recipe;
    struct run_options options;
    TRY(vke_plan_check(plan));
    if (!plan->request.gives_gradients)
        return fail(VKE_ERROR_ARGUMENT, "the plan has no gradients: set `gives_gradients`");
    TRY(plan_prepare_run(plan, call->count, call->operands, NULL, params, &recipe, &options));
    if ((options.first_slice > 0 || options.slice_count > 0) && !plan->info.combines_by_adding)
        return fail(VKE_ERROR_UNSUPPORTED,
                    "under max, min and logsumexp the gradients of ranges of "
                    "slices do not add up: run all slices at once");
    return run(call, recipe, options);
}

vke_status vke_plan_run_gradient(vke_plan *plan, int count, vke_tensor *const operands[],
                                 vke_tensor *cotangent, const vke_run_params *params,
                                 vke_tensor **value, vke_tensor *gradients[])
{
    TRY(check_room(count, value, gradients));
    struct gradient_call call = {{0}, count, operands, cotangent};
    return finish(&call, run_plan(&call, plan, params), value, gradients);
}
