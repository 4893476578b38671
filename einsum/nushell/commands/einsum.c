// Running a spec, and explaining how it would run.
#include "commands/commands.h"
#include "commands/operands.h"

// A first run also compiles. A profile that took less than this is taken again.
#define REPEATED_PROFILE_SECONDS 2.0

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
    return !path || read_path(call, path, params);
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
    TRY(spec_succeeded(call, vke_plan_create(placement.device, &params, plan), spec, 0));
    return call_defer(call, release_plan, *plan);
}

static bool plan_operands(struct call *call, const struct operands *operands, vke_plan **plan)
{
    vke_plan_params params = {.operand_count = operands->count, .operands = operands->tensors};
    return create_plan(call, operands->placement, params, plan);
}

static bool plan_shapes(struct call *call, const struct value *flag, vke_plan **plan)
{
    struct shapes shapes;
    TRY(shapes_from_flag(call, flag, &shapes));
    vke_plan_params params = {.operand_count = shapes.count,
                              .ranks = shapes.ranks,
                              .shapes = (const int64_t *const *)shapes.extents,
                              .dtypes = shapes.dtypes,
                              .memory_limit = VKE_NO_MEMORY_LIMIT};
    return create_plan(call, shapes.placement, params, plan);
}

// The library refuses a spec for which this is wrong.
static int count_outputs(const char *spec)
{
    int count = 1;
    for (const char *next = strstr(spec, "->"); next && *next && *next != ';'; next++)
        count += *next == ',';
    return count;
}

static bool give_results(struct call *call, int count, vke_tensor *made[], struct value *result)
{
    bool are_kept = true;
    for (int index = 0; index < count; index++)
        are_kept &= keep(call, VKE_OK, &made[index]);
    TRY(are_kept && (count == 1 || call_list(call, count, result)));
    for (int index = 0; index < count; index++)
        TRY(give_result(call, made[index], count == 1 ? result : &result->items[index]));
    return true;
}

static bool run_einsum(struct call *call, struct value *result)
{
    const struct value *spec = call_argument(call, 0);
    struct operands operands;
    vke_plan *plan = NULL;
    vke_tensor **made = NULL;
    int count = count_outputs(spec->text);
    TRY(CALL_NEW(call, made, count) && gather_operands(call, 1, &operands));
    if (operands.count == 0 || call_flag(call, "effort") || call_flag(call, "memory-limit") ||
        call_flag(call, "path") || call_switch(call, "narrow"))
        TRY(plan_operands(call, &operands, &plan));
    vke_status status =
        plan ? vke_plan_run_many(plan, operands.count, operands.tensors, NULL, count, made)
             : vke_einsum_many(spec->text, operands.count, operands.tensors, count, made);
    if (!spec_succeeded(call, status, spec, 0)) {
        // Inside `each`, the item is piped in without a pipe being written.
        bool is_piped = operands.count >= (int)call->request->arguments.count;
        return is_piped && strstr(vke_last_error(), "subscripts for") &&
               advise(call,
                      "piped input is the first operand; start with `null |` to leave it out");
    }
    return give_results(call, count, made, result);
}

static bool profile(struct call *call, vke_plan *plan, const struct operands *operands,
                    double **seconds)
{
    int steps = vke_plan_get_info(plan)->step_count, count = vke_plan_get_info(plan)->result_count;
    double total = 0;
    vke_tensor **made = NULL;
    TRY(CALL_NEW(call, made, count));
    for (int run = 0; run < 2 && total < REPEATED_PROFILE_SECONDS; run++) {
        TRY(CALL_NEW(call, *seconds, steps));
        vke_run_params params = {.struct_size = sizeof params, .step_seconds = *seconds};
        TRY(succeeded(call, vke_plan_run_many(plan, operands->count, operands->tensors, &params,
                                              count, made)));
        for (int index = 0; index < count; index++)
            vke_tensor_release(made[index]);
        for (int step = 0; step < steps; step++)
            total += (*seconds)[step];
    }
    return true;
}

static bool describe_step(struct call *call, const vke_plan_step *step, const double *seconds,
                          struct value *row)
{
    struct field fields[6] = {{"spec", call_text(call, step->spec)},
                              {"kernel", call_text(call, step->kernel)},
                              {"tile", call_text(call, step->tile)},
                              {"cost", value_float(step->multiply_adds)}};
    size_t count = 4;
    if (seconds)
        fields[count++] = (struct field){"time", value_duration(*seconds)};
    if (call_switch(call, "source"))
        fields[count++] = (struct field){"source", call_text(call, step->source)};
    return call_record(call, count, fields, row);
}

static bool describe_plan(struct call *call, const vke_plan *plan, const double *seconds,
                          struct value *result)
{
    const vke_plan_info *info = vke_plan_get_info(plan);
    struct value path;
    struct value steps;
    TRY(call_list(call, info->path_length, &path) && call_list(call, info->step_count, &steps));
    const int *positions = info->path;
    for (struct value *pair = path.items; pair < path.items + path.count; pair++) {
        TRY(call_list(call, 2, pair));
        pair->items[0] = value_int(*positions++);
        pair->items[1] = value_int(*positions++);
    }
    for (int index = 0; index < info->step_count; index++) {
        const vke_plan_step *step = vke_plan_get_step(plan, index);
        TRY(step || refuse_memory(call));
        TRY(describe_step(call, step, seconds ? &seconds[index] : NULL, &steps.items[index]));
    }
    return CALL_RECORD(call, result, {"path", path},
                       {"multiply_adds", value_float(info->multiply_adds)},
                       {"largest_intermediate", value_float(info->largest_intermediate)},
                       {"peak_memory", value_float(info->peak_memory)},
                       {"slices", value_int(info->slices)}, {"steps", steps});
}

static bool run_explain(struct call *call, struct value *result)
{
    const struct value *shapes = call_flag(call, "shapes");
    struct operands operands = {0};
    vke_plan *plan = NULL;
    double *seconds = NULL;
    if (!shapes && call_flag(call, "dtypes"))
        return refuse(call, call_flag(call, "dtypes")->span, "Invalid argument",
                      "--dtypes goes with --shapes: operands have their own");
    TRY(shapes ? plan_shapes(call, shapes, &plan)
               : gather_operands(call, 1, &operands) && plan_operands(call, &operands, &plan));
    if (call_switch(call, "profile")) {
        TRY(succeeded(call, vke_plan_check(plan)));
        TRY(!shapes || operands_from_shapes(call, shapes, &operands));
        TRY(profile(call, plan, &operands, &seconds));
    }
    return describe_plan(call, plan, seconds, result);
}

#define PLAN_PARAMETERS                                                                            \
    {REQUIRED, "spec", TYPE_STRING,                                                                \
     "Subscripts as in NumPy, then optionally sizes and a formula"},                               \
        {REST, "operands", TYPE_ANY, "Matrices, lists, tables or numbers"},                        \
        {FLAG, "effort", TYPE_DURATION, "How long to search for a good order of contraction"},     \
        {FLAG, "memory-limit", TYPE_FILESIZE,                                                      \
         "Work in slices that need no more memory than this"},                                     \
        {FLAG, "narrow", TYPE_NOTHING,                                                             \
         "Let f32 intermediates be rounded to 16 bits for matrix units"},                          \
        {FLAG, "path", TYPE_LIST, "The order of contraction, as `explain` gives it"}, DEVICE_FLAG, \
        DTYPE_FLAG

const struct command einsum_commands[] = {
    {.name = "vulkan matrix einsum",
     .description = "Contract, reduce, rearrange or combine tensors by an einsum spec.",
     .details = "Piped input is the first operand. Plain operands take the device and dtype of the "
                "resident ones, which may differ in dtype.\nA result without axes is a number, and "
                "several results are a list.",
     .search_terms = "contraction tensordot einops rearrange formula network",
     .parameters = {PLAN_PARAMETERS},
     .examples =
         {{"A matrix product",
           "[[1 2] [3 4]] | vulkan matrix einsum 'ik,kj->ij' [[5 6] [7 8]] | vulkan matrix "
           "into-nu",
           "[[19.0 22.0] [43.0 50.0]]"},
          {"The trace", "vulkan matrix einsum 'ii' [[1 2] [3 4]]", "5.0"},
          {"The nearest centre to each point",
           "vulkan matrix einsum 'nd,kd->n; argmin[k](sum[d]((a - b)^2))' [[0 1] [9 9]] [[8 "
           "8] [0 0]] | vulkan matrix into-nu",
           "[1 0]"},
          {"Several results, from one pass",
           "[4 1 3] | vulkan matrix einsum 'i->,; min(a), argmin(a)'", "[1.0 1]"},
          {"Without operands",
           "vulkan matrix einsum '->ij; i=2; j=2; index(i) >= index(j)' | vulkan matrix "
           "into-nu",
           "[[1.0 0.0] [1.0 1.0]]"}},
     .run = run_einsum},
    {.name = "vulkan matrix explain",
     .description = "Show the order, cost and kernels of an einsum, without running it.",
     .details = "Costs count multiply-adds, `largest_intermediate` elements and `peak_memory` "
                "bytes.\nWith --shapes, work is sliced only under --memory-limit.",
     .search_terms = "plan path cost flops profile glsl",
     .output = TYPE_RECORD,
     .parameters = {PLAN_PARAMETERS,
                    {FLAG, "shapes", TYPE_LIST, "The operands' shapes, in place of operands"},
                    {FLAG, "dtypes", TYPE_LIST, "With --shapes, a dtype for each operand"},
                    {FLAG, "source", TYPE_NOTHING, "Add each step's GLSL"},
                    {FLAG, "profile", TYPE_NOTHING,
                     "Run it, and add each step's time on the device"}},
     .examples = {{"The cheaper order for a chain",
                   "vulkan matrix explain 'ij,jk,k->i' --shapes [[100 100] [100 100] [100]] | "
                   "select path multiply_adds",
                   "{path: [[1 2] [0 1]] multiply_adds: 20000.0}"},
                  {"Time each step",
                   "vulkan matrix random 64 64 | vulkan matrix explain 'ij->i' --profile | get "
                   "steps | columns",
                   "[spec kernel tile cost time]"}},
     .run = run_explain},
    {0},
};
