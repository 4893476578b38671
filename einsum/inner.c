#include "einsum/inner.h"

#include "einsum/recipe.h"

static vke_status run_request(const struct run *run, const vke_plan_params *request,
                              vke_tensor *const operands[], struct destination destination)
{
    struct recipe recipe = recipe_of(destination.targets[0]->storage->device, request);
    struct program *program = NULL;
    recipe.options.limits.slicing_is_final = true;
    TRY(recipe_obtain(&recipe, operands, destination, &program));
    vke_status status = dispatch_whole(&(struct run){program, run->device, run->condition},
                                       operands, destination.targets);
    shared_release(&program->shared);
    return status;
}

vke_status run_inner(const struct run *run, const char *spec, int count,
                     vke_tensor *const operands[], vke_tensor *target)
{
    vke_plan_params request = request_of(spec, count);
    return run_request(run, &request, operands, (struct destination){1, &target});
}

vke_status run_inner_stripped(const struct run *run, const char *spec, int count,
                              vke_tensor *const operands[], vke_tensor *const targets[2])
{
    vke_plan_params request = request_of(spec, count);
    request.strips_exponent = true;
    return run_request(run, &request, operands, (struct destination){2, targets});
}

vke_status copy_into(const struct run *run, vke_tensor *source, vke_tensor *target)
{
    return run_inner(run, "...->...", 1, &source, target);
}

// A fold over nothing gives the neutral element.
vke_status fill_neutral(const struct run *run, enum reduction_id reduction, vke_tensor *result)
{
    struct text spec = {0};
    text_format(&spec, "...->...; i=0; %s[i](index(i))", reductions[reduction].name);
    vke_status status = text_status(&spec);
    if (status == VKE_OK)
        status = run_inner(run, spec.data, 1, &result, result);
    text_free(&spec);
    return status;
}
