// vke_einsum() and its variants: plans with the default options, cached on the device.
#include "einsum/checks.h"
#include "einsum/run.h"

// Makes the results if they are null.
static vke_status run(const char *spec, int count, vke_tensor *const operands[], int result_count,
                      vke_tensor *results[])
{
    vke_device *device = NULL;
    if (!spec)
        return fail(VKE_ERROR_ARGUMENT, "the spec is null");
    TRY(check_tensors(count, operands, results[0], &device));
    vke_plan_params request = request_of(spec, count);
    return run_recipe(recipe_of(device, &request), operands,
                      &(struct run_options){device_progress(device)}, result_count, results);
}

vke_status vke_einsum(const char *spec, int count, vke_tensor *const operands[],
                      vke_tensor **result)
{
    REQUIRE(result);
    return vke_einsum_many(spec, count, operands, 1, result);
}

vke_status vke_einsum_into(const char *spec, int count, vke_tensor *const operands[],
                           vke_tensor *result)
{
    REQUIRE(spec);
    REQUIRE(result);
    return run(spec, count, operands, 1, &result);
}

vke_status vke_einsum_many(const char *spec, int count, vke_tensor *const operands[],
                           int result_count, vke_tensor *results[])
{
    TRY(check_result_array(result_count, results));
    // `results` may point into `operands`, so it is written last.
    vke_tensor *made[SPEC_MAX_RESULTS] = {0};
    vke_status status = run(spec, count, operands, result_count, made);
    for (int index = 0; index < result_count; index++)
        results[index] = made[index];
    return status;
}

vke_status vke_einsum_many_into(const char *spec, int count, vke_tensor *const operands[],
                                int result_count, vke_tensor *const results[])
{
    vke_tensor *targets[SPEC_MAX_RESULTS] = {0};
    TRY(copy_targets(result_count, results, targets));
    return run(spec, count, operands, result_count, targets);
}
