// Writes a step's formula as GLSL, one statement for each node.
#include "shaders/generate.h"

struct writer {
    const struct launch *launch;
    struct text *source;
    int constants; // how many have been written
};

// Compilers fold `x - x`, `x / x` and `x == x` as if x could not be NaN or infinite, so a repeated
// argument is disguised. A square needs no such care.
static bool must_disguise(const struct node *node, int place)
{
    return place == 1 && node->arguments[0] == node->arguments[1] &&
           node->function != FUNCTION_MULTIPLY;
}

static void write_call(const struct node *node, struct text *source)
{
    const struct function *function = &functions[node->function];
    text_format(source, "%s", function->glsl);
    if (function->is_named_by_result)
        text_format(source, "_%s", type_facts[node->type].name);
    for (int place = 0; place < node->argument_count; place++) {
        text_format(source, place == 0 ? "(" : ", ");
        text_format(source, must_disguise(node, place) ? "disguise(node%d)" : "node%d",
                    node->arguments[place]);
    }
    text_format(source, ")");
}

static void write_nodes(struct writer *writer, int start, int end)
{
    struct text *source = writer->source;
    for (int index = start; index < end; index++) {
        const struct node *node = &writer->launch->formula.nodes[index];
        const struct type_facts *type = &type_facts[node->type];
        text_format(source, "    %s node%d = ", type->glsl, index);
        if (node->kind == NODE_OPERAND)
            text_format(source, "%s.tensor%d",
                        writer->launch->early_tensors >> node->slot & 1 ? "early" : "late",
                        node->slot);
        else if (node->kind == NODE_CONSTANT)
            text_format(source, "decode_%s(unpack_%s(constants[%d], 0))", type->name, type->layout,
                        writer->constants++);
        else if (node->kind == NODE_REDUCTION || node->kind == NODE_SPREAD)
            text_format(source, "total");
        else if (node->kind == NODE_WHOLE_POWER)
            text_format(source, "whole_power(node%d, %d)", node->arguments[0], node->slot);
        else
            write_call(node, source);
        text_format(source, ";\n");
    }
}

static void write_fold(struct writer *writer, int fold)
{
    const struct formula *formula = &writer->launch->formula;
    const struct node *node = &formula->nodes[fold], *body = &formula->nodes[node->arguments[0]];
    const struct reduction *reduction = &reductions[node->reduction];
    const struct type_facts *type = &type_facts[node->type];
    text_format(writer->source,
                "\n#define Total %s\n#define SET_NEUTRAL %s\n#define combine %s\n"
                "#define encode_total encode_%s\n#define decode_total decode_%s\n"
                "\nTotal accumulate(Total total, Early early) {\n",
                type->glsl, reduction->neutral, functions[reduction->combine].glsl, type->name,
                type->name);
    write_nodes(writer, 0, fold);
    if (formula_sums_products(formula))
        text_format(writer->source, "    return multiply_add(node%d, node%d, total);\n}\n",
                    body->arguments[0], body->arguments[1]);
    else
        text_format(writer->source, "    return combine(total, node%d);\n}\n", node->arguments[0]);
}

// The finish of a step that spreads.
static void write_settling(struct writer *writer, int fold, int spread)
{
    const struct node *node = &writer->launch->formula.nodes[spread];
    text_format(writer->source, "\n#define Settled %s\nSettled settle(Total total, Late late) {\n",
                type_facts[node->type].glsl);
    write_nodes(writer, fold, spread);
    text_format(writer->source, "    return node%d;\n}\n", node->arguments[0]);
}

void generate_formula(const struct launch *launch, struct text *source)
{
    struct writer writer = {launch, source, 0};
    int fold = formula_find_fold(&launch->formula), spread = formula_find_spread(&launch->formula);
    if (fold >= 0)
        write_fold(&writer, fold);
    if (spread >= 0)
        write_settling(&writer, fold, spread);
    else
        text_format(source, "\n#define Settled %s\n", fold >= 0 ? "Total" : "Early");
    text_format(source, "\nValue0 evaluate(Settled %s, Late late) {\n",
                fold >= 0 ? "total" : "early");
    write_nodes(&writer, spread >= 0 ? spread : fold >= 0 ? fold : 0, launch->formula.count);
    text_format(source, "    return node%d;\n}\n", launch->formula.count - 1);
}
