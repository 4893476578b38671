#include "shaders/generate.h"

#include "runtime/numbers.h"
#include "shaders/generate_formula.h"
#include "shaders/sources.h"

#include <string.h>

// In the order of inclusion: a later file may call an earlier one.
static const struct {
    unsigned use; // any of these bits
    const char *macro, *file;
} libraries[] = {
    {USES_16_BIT, "USES_16_BIT", "half.glsl"},
    {USES_BYTES, "USES_BYTES", "bytes.glsl"},
    {USES_F64, "USES_F64", NULL},
    {USES_I64, "USES_I64", NULL},
    {USES_CASTS | USES_QUOTIENTS, "USES_TRUNCATION", "truncation.glsl"},
    {USES_DIVISION, "USES_DIVISION", "division.glsl"},
    {USES_COMPLEX, "USES_COMPLEX", "complex.glsl"},
    {USES_ELEMENTARY, "USES_ELEMENTARY", "elementary.glsl"},
    {USES_FURTHER_ELEMENTARY, "USES_FURTHER_ELEMENTARY", NULL},
    {USES_WHOLE_POWER, "USES_WHOLE_POWER", "whole_power.glsl"},
    {USES_WHOLE, "USES_WHOLE", "whole.glsl"},
    {USES_PIECEWISE, "USES_PIECEWISE", "piecewise.glsl"},
    {USES_QUOTIENTS, "USES_QUOTIENTS", "quotients.glsl"},
    {USES_BORDERS, "USES_BORDERS", "borders.glsl"},
    {USES_SQUARES, "USES_SQUARES", "squares.glsl"},
    {USES_MOMENTS, "USES_MOMENTS", "moments.glsl"},
    {USES_RANKED, "USES_RANKED", "ranked.glsl"},
    {USES_ORDER, "USES_ORDER", "order.glsl"},
    {USES_SCALED, "USES_SCALED", "scaled.glsl"},
    {USES_RANDOM, "USES_RANDOM", "random.glsl"},
    {USES_CASTS, "USES_CASTS", "casts.glsl"},
};

static unsigned uses_of(const struct launch *launch)
{
    unsigned uses = launch->loading->uses;
    for (int tensor = 0; tensor < launch->step->tensor_count; tensor++)
        uses |= type_facts[launch->step->tensors[tensor].type].uses;
    FOR_EACH_NODE(node, launch->step) {
        uses |= type_facts[node->type].uses | functions[node->function].uses;
        uses |= node->kind == NODE_WHOLE_POWER ? USES_WHOLE_POWER | USES_DIVISION : 0;
    }
    // A pass over partial results may have no node of its fold's library.
    uses |= functions[reductions[launch->step->fold].combine].uses;
    uses |= launch->step->weighs_by_softmax ? USES_ELEMENTARY : 0;
    return uses | (uses & (USES_COMPLEX | USES_ELEMENTARY) ? USES_DIVISION : 0);
}

static void define(struct text *source, const char *name, int value)
{
    text_format(source, "#define %s %d\n", name, value);
}

static void define_arithmetic(const struct capabilities *capabilities, struct text *source)
{
    define(source, "KEEPS_F32_SPECIALS", capabilities->float32_specials);
    define(source, "KEEPS_F64_SPECIALS", capabilities->float64_specials);
    define(source, "ROUNDS_F16_TO_EVEN", capabilities->float16_rounds_to_even);
    define(source, "ROUNDS_F32_TO_EVEN", capabilities->float32_rounds_to_even);
    define(source, "ROUNDS_F64_TO_EVEN", capabilities->float64_rounds_to_even);
    define(source, "KEEPS_F16_SUBNORMALS", capabilities->float16_subnormals);
    define(source, "SUBNORMALS_GO_TOGETHER", capabilities->subnormals_go_together);
    define(source, "UNPACKS_F16_EXACTLY", capabilities->unpacks_f16_exactly);
    define(source, "CONVERTS_TO_F16", capabilities->converts_to_f16);
    define(source, "HAS_INT16", capabilities->int16);
    define(source, "FUSES_MULTIPLY_ADD", capabilities->fuses_multiply_add);
    define(source, "DIVIDES_EXACTLY", capabilities->divides_exactly);
    define(source, "TRUNCATES_SLOWLY", capabilities->truncates_slowly);
}

static void define_fixed_axes(const struct group *group, int number, struct text *source)
{
    text_format(source, "#define FIXED_AXES_%d FixedAxis[](", number);
    for (const struct step_axis *axis = group->axes; axis < group->axes + group->rank; axis++) {
        text_format(source, "%sFixedAxis(%u, Offsets(", axis == group->axes ? "" : ", ",
                    (unsigned)axis->extent);
        for (const int64_t *four = axis->strides; four < axis->strides + STEP_MAX_TENSORS;
             four += 4)
            text_format(source, "%suvec4(%u, %u, %u, %u)", four == axis->strides ? "" : ", ",
                        (unsigned)four[0], (unsigned)four[1], (unsigned)four[2], (unsigned)four[3]);
        text_format(source, "))");
    }
    text_format(source, ")\n");
}

static void define_shape(const struct launch *launch, struct text *source)
{
    define(source, "LOADS", (int)launch->loading->loads);
    define(source, "THREADS", launch->threads);
    define(source, "LANES", launch->lanes);
    define(source, "RUN", launch->run);
    define(source, "READS_EXACTLY", launch->reads_exactly);
    define(source, "VIEW_UNIT", launch->view_unit);
    define(source, "SUBGROUPS", launch->subgroups);
    for (int index = 0; index < launch->define_count; index++)
        define(source, launch->defines[index].name, launch->defines[index].value);

    int axes = 0;
    bool has_empty_runs = false, has_fixed_strides = false;
    define(source, "INNER_FOLDS", launch->step->inner_count);
    define(source, "DESCENDS", reductions[launch->step->fold].descends);
    define(source, "UNIT_TENSORS", (int)launch->unit_tensors);
    define(source, "CONSTANTS", (int)larger(step_count_constants(launch->step), 1));
    for (int index = 0; index < launch->group_count; index++) {
        const struct group *group = &launch->groups[index];
        text_format(source, "#define GROUP_%d Group(%d, %d, %d, %du, %s, %d)\n", index, index, axes,
                    group->padded_rank, (int)group->width, group->is_peeled ? "true" : "false",
                    group->lead_turn);
        if (group->is_fixed)
            define_fixed_axes(group, index, source);
        has_fixed_strides |= group->is_fixed;
        has_empty_runs |= group->is_peeled;
        axes += group->padded_rank;
    }
    define(source, "AXES", axes);
    define(source, "HAS_EMPTY_RUNS", has_empty_runs);
    define(source, "FIXED_STRIDES", has_fixed_strides);
}

static void instantiate_tensor(const struct launch *launch, int tensor, struct text *source)
{
    const struct type_facts *type = &type_facts[launch->step->tensors[tensor].type];
    bool is_table = launch->step->tensors[tensor].table_elements > 0;
    text_format(source, "\n#define Value%d %s\n#define Value Value%d\n", tensor,
                is_table ? type_facts[TYPE_I32].glsl : type->glsl, tensor);
    define(source, "IS_TABLE", is_table);
    define(source, "TENSOR", tensor);
    define(source, "BYTES", type->bytes);
    define(source, "ACCESS", (int)launch->access[tensor]);
    define(source, "IS_POSITIONS", !tensor_has_memory(&launch->step->tensors[tensor]));
    define(source, "HAS_WHOLE_WORDS", (int)(launch->word_tensors >> tensor & 1));
    define(source, "IS_F16", launch->step->tensors[tensor].type == TYPE_F16);
    define(source, "PART_BYTES", type->uses & (USES_COMPLEX | USES_SCALED) ? type->bytes / 2 : 0);
    text_format(source, "#define Memory Memory_%s\n", type->layout);
    if (tensor == 0) {
        text_format(source, "#define ENCODE encode_%s\n#define PACK pack_%s\n", type->name,
                    type->layout);
        source_append(source, "output.glsl");
        return;
    }
    if (step_written_tensors(launch->step) >> tensor & 1) {
        text_format(source, "#define ENCODE encode_%s\n#define STORE store_%d\n", type->name,
                    tensor);
        source_append(source, "further_output.glsl");
        return;
    }
    if (is_table)
        text_format(source, "#define LOOK_UP look_up_%d\n", tensor);
    text_format(source, "#define Element %s\n", type->glsl);
    text_format(source, "#define DECODE decode_%s\n#define UNPACK unpack_%s\n", type->name,
                type->layout);
    text_format(source,
                "#define LOAD load_%1$d\n#define LOAD_RUN load_run_%1$d\n"
                "#define TEXELS texels_%1$d\n#define PICK pick_%1$d\n"
                "#define LOAD_VECTOR load_vector_%1$d\n",
                tensor);
    source_append(source, "input.glsl");
}

// Writes `line` for each of the `tensors`, whose number is its one argument.
static void write_for_each(unsigned tensors, const char *line, struct text *source)
{
    for (int tensor = 1; tensor < STEP_MAX_TENSORS; tensor++)
        if (tensors >> tensor & 1)
            text_format(source, line, tensor);
}

// A struct with one element of each of the `tensors`, and the functions that load it.
static void bundle_inputs(const char *type, const char *name, const char *suffix, unsigned tensors,
                          struct text *source)
{
    text_format(source, "\nstruct %s%s {\n%s", type, suffix, tensors ? "" : "    bool is_empty;\n");
    write_for_each(tensors, "    Value%1$d tensor%1$d;\n", source);
    text_format(source, "};\n\n%1$s%3$s load_%2$s%3$s(Offsets at) {\n    %1$s%3$s inputs;\n", type,
                name, suffix);
    write_for_each(tensors, "    inputs.tensor%1$d = load_%1$d(offset_in(at, %1$d), 0);\n", source);
    text_format(source,
                "    return inputs;\n}\n\n"
                "void load_%2$s_run%3$s(Offsets at, Offsets strides, uint remaining, "
                "out %1$s%3$s run[RUN]) {\n",
                type, name, suffix);
    write_for_each(tensors, "    LOAD_MEMBER(%1$d, offset_in(at, %1$d), 0)\n", source);
    text_format(source,
                "}\n\nvoid load_%2$s_part%3$s(uint chosen, Offsets at, Offsets along, uint place, "
                "Offsets strides, uint remaining, inout %1$s%3$s run[RUN]) {\n",
                type, name, suffix);
    write_for_each(tensors, "    LOAD_MEMBER_IF_CHOSEN(%1$d)\n", source);
    text_format(source, "}\n");
}

static void bundle_all_inputs(const struct launch *launch, struct text *source)
{
    const struct step *step = launch->step;
    unsigned inputs = formula_tensors(&step->body) | formula_tensors(&step->finish);
    source_append(source, "members.glsl");
    for (int inner = 0; inner < step->inner_count; inner++) {
        const char *suffix = inner_suffix(inner);
        bundle_inputs("Early", "early", suffix, formula_tensors(&step->inner[inner].body), source);
        bundle_inputs("Late", "late", suffix, formula_tensors(&step->inner[inner].finish), source);
    }
    bundle_inputs("Early", "early", "", launch->early_tensors, source);
    bundle_inputs("Late", "late", "",
                  (inputs & ~launch->early_tensors) | formula_tensors(&step->broadcast), source);
    if (formula_tensors(&step->body) & ~launch->early_tensors)
        text_format(source, "\nLate late;\n");
}

vke_status generate_shader(const struct launch *launch, const struct capabilities *capabilities,
                           struct text *source)
{
    unsigned uses = uses_of(launch);
    text_format(source, "#version 460\n");
    for (int index = 0; index < COUNT_OF(libraries); index++)
        define(source, libraries[index].macro, (uses & libraries[index].use) != 0);
    define_arithmetic(capabilities, source);
    define_shape(launch, source);

    source_append(source, "prelude.glsl");
    for (int index = 0; index < COUNT_OF(libraries); index++)
        if (uses & libraries[index].use && libraries[index].file)
            source_append(source, libraries[index].file);

    for (int tensor = 0; tensor < launch->step->tensor_count; tensor++)
        instantiate_tensor(launch, tensor, source);
    bundle_all_inputs(launch, source);
    generate_formula(launch, source);
    source_append(source, "finish.glsl");
    source_append(source, launch->template_name);
    return text_status(source);
}

// Each struct is taken whole but for what is known to be a parameter, so that a new field can make
// equal shaders seem different, but never the reverse.
void generate_key(const struct launch *launch, struct text *key)
{
    struct launch form;
    memcpy(&form, launch, offsetof(struct launch, groups));
    memset(form.numbers, 0, sizeof form.numbers);
    form.step = NULL;
    form.workgroups = form.further_turns = 0;
    form.cost = form.wave_cost = 0;
    text_append(key, &form, offsetof(struct launch, groups));
    for (int index = 0; index < launch->group_count; index++) {
        memcpy(form.groups, &launch->groups[index], offsetof(struct group, axes));
        form.groups[0].rank = 0;
        text_append(key, form.groups, offsetof(struct group, axes));
        if (form.groups[0].is_fixed)
            define_fixed_axes(&launch->groups[index], index, key);
    }

    struct step step = *launch->step;
    for (enum region region = 0; region < REGION_COUNT; region++)
        step.regions[region].nodes = NULL;
    memset(step.depths, 0, sizeof step.depths);
    step.axes = NULL;
    step.axis_count = 0;
    step.hides_zero_sign = false;
    for (struct step_tensor *tensor = step.tensors; tensor < step.tensors + step.tensor_count;
         tensor++) {
        tensor->storage = tensor_has_memory(tensor);
        tensor->offset = tensor->drift = tensor->panel_elements = tensor->track = 0;
        tensor->origin = tensor->travel.low = tensor->travel.high = 0;
        tensor->writer = NULL;
        tensor->is_overwritten = false;
        tensor->table_elements = tensor->table_elements > 0;
    }
    text_append(key, &step, sizeof step);
    FOR_EACH_NODE(node, launch->step) {
        struct node without_value = *node;
        without_value.number = (struct number){0};
        text_append(key, &without_value, sizeof without_value);
    }
}
