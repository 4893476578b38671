#include "einsum/describe.h"

#include "runtime/log.h"
#include "runtime/numbers.h"
#include "runtime/text.h"
#include "runtime/utf8.h"

#include <inttypes.h>
#include <string.h>

enum {
    LETTERS = 26,
    FIRST_IDEOGRAPH = 0x4e00,
    // Shared subexpressions are written out each time, which could be without end.
    FORMULA_MAX_TEXT = 400,
};

struct describer {
    struct arena *arena;
    const struct program *program;
    int *symbols;    // for each label without a name: what it is called in this step, or 0
    int next_symbol; // counts through a-z, A-Z and the ideographs
    struct text text, formula;
};

static void append_character(struct text *text, int code)
{
    char bytes[UTF8_MAX_BYTES];
    text_append(text, bytes, utf8_encode(code, bytes));
}

static int symbol_of(struct describer *describer, int label)
{
    struct label_set names = describer->program->names;
    if (label < names.count)
        return names.labels[label];
    int *symbol = &describer->symbols[label];
    while (*symbol == 0 || labels_contain(names, *symbol)) {
        int index = describer->next_symbol++;
        *symbol = index < LETTERS       ? 'a' + index
                  : index < 2 * LETTERS ? 'A' + index - LETTERS
                                        : FIRST_IDEOGRAPH + index;
    }
    return *symbol;
}

static void append_subscripts(struct describer *describer, const struct plan_step *step)
{
    describer->next_symbol = 0;
    for (int tensor = 0; tensor < step->tensor_count; tensor++)
        for (int axis = 0; axis < step->tensors[tensor].count; axis++)
            describer->symbols[step->tensors[tensor].labels[axis]] = 0;
    for (int place = 1; place <= step->tensor_count; place++) {
        const struct plan_axes *axes = &step->tensors[place % step->tensor_count];
        text_format(&describer->text, "%s",
                    place == step->tensor_count ? "->"
                    : place > 1                 ? ","
                                                : "");
        for (int axis = 0; axis < axes->count; axis++)
            append_character(&describer->text, symbol_of(describer, axes->labels[axis]));
    }
}

// Conversions, and the ways into and out of a fold's own type, go unsaid.
static bool is_unsaid(const struct node *nodes, const struct node *node)
{
    if (node->kind != NODE_FUNCTION)
        return node->kind == NODE_SPREAD;
    if (node->function == FUNCTION_SCALED_SHARE)
        return nodes[node->arguments[0]].kind == NODE_SPREAD;
    return !*functions[node->function].name &&
           (node->argument_count == 1 || node->function == FUNCTION_RANK);
}

static void append_callee(struct describer *describer, const struct plan_step *step,
                          const struct node *node)
{
    struct text *text = &describer->formula;
    const struct function *function = &functions[node->function];
    if (node->kind != NODE_REDUCTION) {
        text_format(text, "%s", *function->name ? function->name : function->glsl);
        return;
    }
    struct plan_axes named = step->spread_over;
    text_format(text, "%s%s", reductions[node->reduction].name, named.count > 0 ? "[" : "");
    for (int index = 0; index < named.count; index++)
        append_character(text, symbol_of(describer, named.labels[index]));
    text_format(text, "%s", named.count > 0 ? "]" : "");
}

// NOLINTNEXTLINE(misc-no-recursion): bounded by STEP_MAX_NODES
static void append_node(struct describer *describer, const struct plan_step *step, int index,
                        bool is_under_operator)
{
    struct text *text = &describer->formula;
    const struct node *nodes = step->formula.nodes, *node = &nodes[index];
    while (is_unsaid(nodes, node))
        node = &nodes[node->arguments[0]];
    const struct function *function = &functions[node->function];
    if (text->length > FORMULA_MAX_TEXT || text->failed) {
        text_format(text, "_");
    } else if (node->kind == NODE_OPERAND) {
        text_format(text, "%c", 'a' + node->slot - 1);
    } else if (node->kind == NODE_CONSTANT) {
        text_format(text, "%g", node->number.real);
    } else if (node->kind == NODE_WHOLE_POWER) {
        append_node(describer, step, node->arguments[0], true);
        text_format(text, " ^ %d", node->slot);
    } else if (node->kind == NODE_FUNCTION && function->notation == NOTATION_OPERATOR) {
        text_format(text, "%s", is_under_operator ? "(" : "");
        if (node->argument_count == 2)
            append_node(describer, step, node->arguments[0], true);
        text_format(text, node->argument_count == 2 ? " %s " : "%s", function->name);
        append_node(describer, step, node->arguments[node->argument_count - 1], true);
        text_format(text, "%s", is_under_operator ? ")" : "");
    } else {
        append_callee(describer, step, node);
        for (int place = 0; place < node->argument_count; place++) {
            text_format(text, "%s", place > 0 ? ", " : "(");
            append_node(describer, step, node->arguments[place], false);
        }
        text_format(text, ")");
    }
}

static vke_status keep_text(struct describer *describer, size_t skipped, const char **kept)
{
    char *copy = NULL;
    struct text *text = &describer->text;
    TRY(text_status(text));
    TRY(ARENA_NEW(describer->arena, copy, text->length + 1));
    *kept = memcpy(copy, text->data + skipped, text->length - skipped);
    text->length = 0;
    return VKE_OK;
}

static vke_status describe_spec(struct describer *describer, const struct plan_step *step,
                                const char **spec)
{
    static const char *const implied[] = {"a", "a * b", "sum(a)", "sum(a * b)"};
    append_subscripts(describer, step);
    describer->formula.length = 0;
    append_node(describer, step, step->formula.count - 1, false);
    TRY(text_status(&describer->formula));
    bool is_said = true;
    for (int index = 0; is_said && index < COUNT_OF(implied); index++)
        is_said = strcmp(describer->formula.data, implied[index]) != 0;
    if (is_said)
        text_format(&describer->text, "; %s", describer->formula.data);
    return keep_text(describer, 0, spec);
}

// The costliest, apart from those that pack.
static const struct plan_launch *main_launch(const struct plan *plan, const struct plan_step *step)
{
    const struct plan_launch *best = NULL;
    for (int index = 0; index < step->launch_count; index++) {
        const struct plan_launch *launch = &plan->launches[step->first_launch + index];
        if (!launch->is_packing && (!best || launch->cost > best->cost))
            best = launch;
    }
    return best;
}

static vke_status describe_each(struct describer *describer, vke_plan_step *steps)
{
    const struct strategy *strategy = &describer->program->strategy;
    const struct plan *plan = &strategy->plans[0];
    TRY(ARENA_NEW(describer->arena, describer->symbols, describer->program->label_count));
    for (int index = 0; index < plan->step_count; index++) {
        const struct plan_launch *launch = main_launch(plan, &plan->steps[index]);
        vke_plan_step *step = &steps[index];
        *step = (vke_plan_step){.kernel = "none", .tile = "", .source = ""};
        step->multiply_adds = plan->steps[index].multiply_adds;
        if (strategy->slicing.count > 0)
            step->multiply_adds *= strategy->multiply_adds / plan->multiply_adds;
        TRY(describe_spec(describer, &plan->steps[index], &step->spec));
        if (!launch)
            continue;
        step->kernel = launch->kernel->name;
        if (plan->shaders[launch->shader].source)
            step->source = plan->shaders[launch->shader].source;
        tile_describe(launch->kernel, launch->tile, &describer->text);
        TRY(keep_text(describer, strlen(step->kernel), &step->tile));
        step->tile += *step->tile == ' ';
    }
    return VKE_OK;
}

vke_status describe_steps(struct arena *arena, const struct program *program, vke_plan_step **steps)
{
    struct describer describer = {arena, program};
    TRY(ARENA_NEW(arena, *steps, program->strategy.plans[0].step_count));
    vke_status status = describe_each(&describer, *steps);
    text_free(&describer.text);
    text_free(&describer.formula);
    return status;
}

// With `nanoseconds` null, the steps are listed with their work instead.
static void log_steps(vke_device *device, vke_log_topic topic, const struct program *program,
                      const double *nanoseconds, int count)
{
    const struct strategy *strategy = &program->strategy;
    struct arena arena = {0};
    struct text text = {0};
    vke_plan_step *steps = NULL;
    text.failed = describe_steps(&arena, program, &steps) != VKE_OK;
    text_format(&text, "%s: %d step%s, %" PRId64 " slice%s, %.4g multiply-adds, %.0f bytes",
                nanoseconds ? "timings" : "plan", count, count == 1 ? "" : "s",
                strategy->slicing.slices, strategy->slicing.slices == 1 ? "" : "s",
                strategy->multiply_adds, strategy->peak_bytes);
    for (int index = 0; !text.failed && index < smaller(count, strategy->plans[0].step_count);
         index++) {
        text_format(&text, "\n  %s  %s %s  ", steps[index].spec, steps[index].kernel,
                    steps[index].tile);
        if (nanoseconds)
            text_format(&text, "%.3f ms", nanoseconds[index] * 1e-6);
        else
            text_format(&text, "%.4g multiply-adds", steps[index].multiply_adds);
    }
    if (!text.failed)
        log_write(device->runtime, topic, text.data);
    text_free(&text);
    arena_free(&arena);
}

void log_program(vke_device *device, const struct program *program)
{
    const struct plan *plan = &program->strategy.plans[0];
    if (log_wants(device->runtime, VKE_LOG_PLANS))
        log_steps(device, VKE_LOG_PLANS, program, NULL, plan->step_count);
    for (int index = 0; index < plan->shader_count; index++)
        log_write(device->runtime, VKE_LOG_GLSL, plan->shaders[index].source);
}

void log_timings(vke_device *device, const struct program *program, const double *nanoseconds,
                 int count)
{
    if (log_wants(device->runtime, VKE_LOG_TIMINGS))
        log_steps(device, VKE_LOG_TIMINGS, program, nanoseconds, count);
}
