// Timing the kernels on the device itself.
#include "commands/commands.h"
#include "commands/operands.h"

struct report {
    struct call *call;
    struct value table;
    bool has_failed;
};

// There are few cases, so the table is copied for each.
static bool append_row(struct call *call, const vke_tune_result *tuned, struct value *table)
{
    struct value before = *table;
    TRY(call_list(call, before.count + 1, table));
    for (uint32_t index = 0; index < before.count; index++)
        table->items[index] = before.items[index];
    return CALL_RECORD(call, &table->items[before.count], {"spec", call_text(call, tuned->spec)},
                       {"shapes", call_text(call, tuned->shapes)},
                       {"dtype", value_string(vke_dtype_name(tuned->dtype))},
                       {"kernel", call_text(call, tuned->kernel)},
                       {"candidates", value_int(tuned->candidates)},
                       {"rejected", value_int(tuned->rejected)},
                       {"untuned", value_duration(tuned->untuned_seconds)},
                       {"tuned", value_duration(tuned->tuned_seconds)});
}

static bool add_result(void *context, const vke_tune_result *tuned)
{
    struct report *report = context;
    report->has_failed = !append_row(report->call, tuned, &report->table);
    return !report->has_failed;
}

static bool reset(struct call *call, struct value *result)
{
    vke_device *device = NULL;
    if (call_argument(call, 0))
        return refuse(call, call_argument(call, 0)->span, "Invalid argument",
                      "--reset forgets all tuning, and takes no spec");
    TRY(choose_device(call, &device) && succeeded(call, vke_tune_reset(device)));
    return call_list(call, 0, result);
}

static bool run_tune(struct call *call, struct value *result)
{
    const struct value *spec = call_argument(call, 0);
    const struct value *shapes = call_flag(call, "shapes");
    const struct value *effort = call_flag(call, "effort");
    struct operands operands;
    if (call_switch(call, "reset"))
        return reset(call, result);
    if (effort && effort->integer <= 0)
        return refuse(call, effort->span, "Invalid argument", "the effort must be positive");
    TRY(shapes ? operands_from_shapes(call, shapes, &operands)
               : gather_operands(call, 1, &operands));
    if (!spec && operands.count > 0)
        return refuse(call, call->head, "Missing argument", "operands need a spec");

    struct report report = {call, {VALUE_LIST}};
    vke_tune_params params = {.struct_size = sizeof params,
                              .spec = spec ? spec->text : NULL,
                              .operand_count = operands.count,
                              .operands = operands.tensors,
                              .dtypes = 1U << operands.placement.dtype,
                              .max_seconds = effort ? 1e-9 * (double)effort->integer : 0,
                              .report = add_result,
                              .context = &report};
    vke_status status = vke_tune(operands.placement.device, &params);
    *result = report.table;
    TRY(!report.has_failed);
    return spec ? spec_succeeded(call, status, spec, 0) : succeeded(call, status);
}

const struct command tuning_commands[] = {
    {.name = "vulkan matrix tune",
     .description = "Time the kernels on a device, and keep the fastest for later use.",
     .details =
         "Without a spec it tunes a standard set of operations, in the dtype of --dtype. The "
         "winners are saved in the cache folder.",
     .search_terms = "autotune benchmark optimize speed",
     .output = TYPE_TABLE,
     .parameters = {{OPTIONAL, "spec", TYPE_STRING, "The einsum to tune"},
                    {REST, "operands", TYPE_ANY, "Its operands, whose elements do not matter"},
                    {FLAG, "shapes", TYPE_LIST, "The operands' shapes, in place of operands"},
                    {FLAG, "effort", TYPE_DURATION, "Try no further kernel after this long"},
                    {FLAG, "reset", TYPE_NOTHING, "Forget all that was tuned for the device"},
                    DEVICE_FLAG,
                    DTYPE_FLAG},
     .examples = {{"Tune one product",
                   "vulkan matrix tune 'ik,kj->ij' --shapes [[64 64] [64 64]] --dtype f32 --effort "
                   "1sec | columns",
                   "[spec shapes dtype kernel candidates rejected untuned tuned]"},
                  {"Go back to the defaults", "vulkan matrix tune --reset", "[]"}},
     .run = run_tune},
    {0},
};
