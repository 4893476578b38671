// vke_einsum() and vke_einsum_into(): plans with the default options, cached on the device.
#include "einsum/checks.h"
#include "einsum/run.h"

// Makes `*result` if it is null.
static vke_status run(const char *spec, int count, vke_tensor *const operands[],
                      vke_tensor **result)
{
    vke_device *device = NULL;
    if (!spec)
        return fail(VKE_ERROR_ARGUMENT, "the spec is null");
    TRY(check_tensors(count, operands, *result, &device));
    vke_plan_params request = request_of(spec, count);
    return run_recipe(recipe_of(device, &request), operands,
                      &(struct run_options){device_progress(device)}, result);
}

vke_status vke_einsum(const char *spec, int count, vke_tensor *const operands[],
                      vke_tensor **result)
{
    REQUIRE(result);
    // `result` may point into `operands`, so it is written last.
    vke_tensor *made = NULL;
    vke_status status = run(spec, count, operands, &made);
    *result = made;
    return status;
}

vke_status vke_einsum_into(const char *spec, int count, vke_tensor *const operands[],
                           vke_tensor *result)
{
    REQUIRE(spec);
    REQUIRE(result);
    return run(spec, count, operands, &result);
}
