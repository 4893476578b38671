#include "einsum/recipe.h"

#include "einsum/describe.h"

#include <stdio.h>
#include <string.h>

static vke_status plan_program(const struct recipe *recipe, const struct plan_options *options,
                               vke_tensor *const operands[], struct destination destination,
                               struct program **program)
{
    struct arena arena = {0};
    struct bound_spec bound;
    vke_status status = request_bind(&arena, recipe->request, operands, destination, &bound);
    if (status == VKE_OK)
        status = program_plan(recipe->device, &bound, options, program);
    arena_free(&arena);
    if (status == VKE_OK)
        log_program(recipe->device, *program);
    return status;
}

// `*program` is the one to try first, or null. It may be left set on failure.
static vke_status make_program(const struct recipe *recipe, vke_tensor *const operands[],
                               struct destination destination, struct program **program)
{
    enum { REASON_BYTES = 256 };
    char reason[REASON_BYTES] = "";
    struct plan_options options = recipe->options;
    options.limits.result_is_given = destination.targets != NULL;
    for (;;) {
        vke_status status =
            *program ? VKE_OK : plan_program(recipe, &options, operands, destination, program);
        if (status == VKE_ERROR_UNSUPPORTED && *reason)
            return fail(VKE_ERROR_DEVICE, "no kernel is left to try: %s", reason);
        TRY(status);
        const struct planned_launch *rejected = NULL;
        status = program_compile(recipe->device, *program, options.watch, &rejected);
        if (!rejected || options.kernels.rejected_count == MAX_REJECTED_TILES)
            return rejected ? VKE_ERROR_DEVICE : status;
        (void)snprintf(reason, sizeof reason, "%s", error_message());
        log_rejection(recipe->device, rejected, reason);
        options.kernels.rejected[options.kernels.rejected_count++] = rejected->tile;
        shared_release(&(*program)->shared);
        *program = NULL;
    }
}

vke_status recipe_obtain(const struct recipe *recipe, vke_tensor *const operands[],
                         struct destination destination, struct program **program)
{
    const struct plan_limits *limits = &recipe->options.limits;
    struct digest layouts;
    TRY(request_digest(recipe->request, operands, destination, &layouts));
    bool doubts = recipe->options.doubts_operands;
    // These three are all that differs between the calls that share a cache.
    struct digest key = {layouts.low ^ limits->slicing_is_final ^ (uint64_t)doubts << 1,
                         layouts.high ^ (uint64_t)limits->room};
    if ((*program = (struct program *)cache_find(recipe->programs, key)))
        return VKE_OK;
    if (recipe->first && limits->room == 0 && !doubts &&
        memcmp(&layouts, &recipe->first_layouts, sizeof layouts) == 0)
        shared_retain(&(*program = recipe->first)->shared);
    vke_status status = make_program(recipe, operands, destination, program);
    if (status == VKE_OK) {
        cache_insert(recipe->programs, key, &(*program)->shared, program_weight(*program));
    } else {
        shared_release((struct shared *)*program);
        *program = NULL;
    }
    return status;
}
