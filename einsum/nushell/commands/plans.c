#include "commands/plans.h"

#include <inttypes.h>

static bool read_path(struct call *call, const struct value *path, vke_plan_params *params)
{
    int *positions = NULL;
    TRY(CALL_NEW(call, positions, 2 * (size_t)path->count));
    params->path = positions;
    params->path_length = (int)path->count;
    for (const struct value *pair = path->items; pair < path->items + path->count; pair++) {
        if (pair->kind != VALUE_LIST || pair->count != 2 || pair->items[0].kind != VALUE_INT ||
            pair->items[1].kind != VALUE_INT)
            return refuse(call, pair->span, "Invalid path",
                          "expected pairs of positions, as in [[1 2] [0 1]]");
        *positions++ = axis_from(pair->items[0].integer);
        *positions++ = axis_from(pair->items[1].integer);
    }
    return true;
}

static bool read_options(struct call *call, vke_plan_params *params)
{
    const struct value *effort = call_flag(call, "effort");
    const struct value *limit = call_flag(call, "memory-limit");
    const struct value *path = call_flag(call, "path");
    if (effort && effort->integer < 0)
        return refuse(call, effort->span, "Invalid argument", "the effort must not be negative");
    if (limit && limit->integer <= 0)
        return refuse(call, limit->span, "Invalid argument", "the memory limit must be positive");
    if (effort)
        params->effort_seconds = 1e-9 * (double)effort->integer;
    if (limit)
        params->memory_limit = (uint64_t)limit->integer;
    params->allows_narrowing = call_switch(call, "narrow");
    params->strips_exponent = call_switch(call, "strip-exponent");
    return !path || read_path(call, path, params);
}

bool needs_plan(const struct call *call)
{
    return call_flag(call, "effort") || call_flag(call, "memory-limit") ||
           call_flag(call, "path") || call_switch(call, "narrow") ||
           call_switch(call, "strip-exponent");
}

bool read_wanted(struct call *call, int count, const bool **wanted)
{
    const struct value *list = call_flag(call, "of");
    bool *picked = NULL;
    TRY(!list || CALL_NEW(call, picked, count));
    for (uint32_t index = 0; list && index < list->count; index++) {
        const struct value *item = &list->items[index];
        if (item->integer < 0 || item->integer >= count)
            return refuse(call, item->span, "Invalid argument",
                          "there is no operand %" PRId64 ": the %d given are counted from 0",
                          item->integer, count);
        if (picked[item->integer])
            return refuse(call, item->span, "Invalid argument",
                          "operand %" PRId64 " is listed twice", item->integer);
        picked[item->integer] = true;
    }
    *wanted = picked;
    return true;
}

bool run_succeeded(struct call *call, vke_status status, const struct operands *operands)
{
    if (spec_succeeded(call, status, call_argument(call, 0), 0))
        return true;
    // Inside `each`, the item is piped in without a pipe being written.
    bool is_piped = operands->count >= (int)call->request->arguments.count;
    return is_piped && strstr(vke_last_error(), "subscripts for") &&
           advise(call, "piped input is the first operand; start with `null |` to leave it out");
}

static void release_plan(void *plan)
{
    vke_plan_release(plan);
}

// `params` describes the operands. The rest of it comes from the call.
static bool create_plan(struct call *call, struct placement placement, vke_plan_params params,
                        vke_plan **plan)
{
    const struct value *spec = call_argument(call, 0);
    params.struct_size = sizeof params;
    params.spec = spec->text;
    params.dtype = placement.dtype;
    TRY(read_options(call, &params));
    TRY(read_wanted(call, params.operand_count, &params.wanted_gradients));
    TRY(spec_succeeded(call, vke_plan_create(placement.device, &params, plan), spec, 0));
    return call_defer(call, release_plan, *plan);
}

bool plan_operands(struct call *call, const struct operands *operands, bool gives_gradients,
                   vke_plan **plan)
{
    vke_plan_params params = {.operand_count = operands->count,
                              .operands = operands->tensors,
                              .gives_gradients = gives_gradients};
    return create_plan(call, operands->placement, params, plan);
}

bool plan_shapes(struct call *call, const struct value *flag, bool gives_gradients, vke_plan **plan)
{
    struct shapes shapes;
    TRY(shapes_from_flag(call, flag, &shapes));
    vke_plan_params params = {.operand_count = shapes.count,
                              .ranks = shapes.ranks,
                              .shapes = (const int64_t *const *)shapes.extents,
                              .dtypes = shapes.dtypes,
                              .memory_limit = VKE_NO_MEMORY_LIMIT,
                              .gives_gradients = gives_gradients};
    return create_plan(call, shapes.placement, params, plan);
}
