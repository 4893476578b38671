#include "einsum/recipe.h"

#include "einsum/describe.h"

static struct digest key_of(struct digest layouts, bool slicing_is_final)
{
    return (struct digest){layouts.low ^ slicing_is_final, layouts.high};
}

static vke_status make_program(const struct recipe *recipe, vke_tensor *const operands[],
                               const vke_tensor *target, struct program **program)
{
    struct arena arena = {0};
    struct bound_spec bound;
    vke_status status = request_bind(&arena, recipe->request, operands, target, &bound);
    if (status == VKE_OK)
        status = program_plan(recipe->device, &bound, &recipe->options, program);
    arena_free(&arena);
    if (status == VKE_OK)
        log_program(recipe->device, *program);
    return status;
}

vke_status recipe_obtain(const struct recipe *recipe, vke_tensor *const operands[],
                         const vke_tensor *target, struct program **program)
{
    struct digest key;
    TRY(request_digest(recipe->request, operands, target, &key));
    key = key_of(key, recipe->options.limits.slicing_is_final);
    bool is_new = !(*program = (struct program *)cache_find(recipe->programs, key));
    if (is_new)
        TRY(make_program(recipe, operands, target, program));
    vke_status status = program_compile(recipe->device, *program);
    if (status == VKE_OK && is_new)
        cache_insert(recipe->programs, key, &(*program)->shared, program_weight(*program));
    if (status != VKE_OK) {
        shared_release(&(*program)->shared);
        *program = NULL;
    }
    return status;
}

vke_status recipe_add(const struct recipe *recipe, vke_tensor *const operands[],
                      struct program *program)
{
    struct digest key;
    TRY(request_digest(recipe->request, operands, NULL, &key));
    // It weighs nothing, as whoever planned it keeps it anyway.
    cache_insert(recipe->programs, key_of(key, false), &program->shared, 0);
    cache_insert(recipe->programs, key_of(key, true), &program->shared, 0);
    return VKE_OK;
}
