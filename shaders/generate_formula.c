// Writes a step's formula as GLSL, one statement for each node.
#include "shaders/generate_formula.h"

struct writer {
    const struct launch *launch;
    struct text *source;
    int constants, nodes; // how many the regions so far have had
};

// Bits: the tensors that a region has among its early inputs.
static unsigned early_in(const struct launch *launch, const struct formula *formula)
{
    enum region region = (enum region)(formula - launch->step->regions);
    if (region == REGION_BODY || region == REGION_FINISH)
        return launch->early_tensors;
    return region < REGION_BODY && region % 2 == 0 ? ~0U : 0;
}

// Compilers fold `x - x`, `x / x` and `x == x` as if x could not be NaN or infinite, so a repeated
// argument is disguised. A square needs no such care.
static bool must_disguise(const struct node *node, int place)
{
    return place == 1 && node->arguments[0] == node->arguments[1] &&
           node->function != FUNCTION_MULTIPLY;
}

static void write_call(const struct formula *region, const struct node *node, int first,
                       struct text *source)
{
    const struct function *function = &functions[node->function];
    text_format(source, "%s%s", node_has_small_dividend(node) ? "small_" : "", function->glsl);
    if (function->is_named_by_result)
        text_format(source, "_%s", type_facts[node->type].name);
    if (node->function == FUNCTION_LOOK_UP)
        text_format(source, "_%d", region->nodes[node->arguments[0]].slot);
    for (int place = 0; place < node->argument_count; place++) {
        text_format(source, place == 0 ? "(" : ", ");
        text_format(source, must_disguise(node, place) ? "disguise(node%d)" : "node%d",
                    first + node->arguments[place]);
    }
    text_format(source, ")");
}

// Writes the nodes that are fixed, or the others. Returns the number that the region's first node
// has in the shader.
static int write_nodes(struct writer *writer, const struct formula *region, bool are_fixed)
{
    struct text *source = writer->source;
    bool is_fixed[STEP_MAX_NODES];
    formula_find_fixed(region, is_fixed);
    int first = writer->nodes;
    writer->nodes += region->count;
    for (int index = 0; index < region->count; index++) {
        const struct node *node = &region->nodes[index];
        const struct type_facts *type = &type_facts[node->type];
        if (are_fixed && node_has_plain_base(node))
            text_format(source, "%s logarithm%d = long_logarithm(node%d);\n",
                        type_facts[node->type == TYPE_F64 ? TYPE_C128 : TYPE_C64].glsl,
                        first + index, first + node->arguments[0]);
        if (is_fixed[index] != are_fixed)
            continue;
        text_format(source, "%s%s node%d = ", are_fixed ? "" : "    ", type->glsl, first + index);
        if (node->kind == NODE_OPERAND)
            text_format(source, "%s.tensor%d",
                        early_in(writer->launch, region) >> node->slot & 1 ? "early" : "late",
                        node->slot);
        else if (node->kind == NODE_INNER)
            text_format(source, "inner_%d", node->slot);
        else if (node->kind == NODE_CONSTANT)
            text_format(source, "decode_%s(unpack_%s(constants[%d], 0))", type->name, type->layout,
                        writer->constants++);
        else if (node->kind == NODE_TOTAL)
            text_format(source, "total");
        else if (node->kind == NODE_WHOLE_POWER)
            text_format(source, "whole_power(node%d, %d)", first + node->arguments[0], node->slot);
        else if (node_is_power_of_root(node))
            text_format(source, "power_of_root(node%d, %d)", first + node->arguments[0],
                        node->slot);
        else if (node_has_plain_base(node))
            text_format(source, "power_by_logarithm(logarithm%d, node%d)", first + index,
                        first + node->arguments[1]);
        else
            write_call(region, node, first, source);
        text_format(source, ";\n");
    }
    return first;
}

static void write_function_body(struct writer *writer, const struct formula *region)
{
    write_nodes(writer, region, false);
    text_format(writer->source, "    return node%d;\n}\n", writer->nodes - 1);
}

static void write_term(struct writer *writer, const struct formula *body, const char *suffix)
{
    const struct node *root = formula_root(body);
    if (!squares_real_elements(body)) {
        text_format(writer->source, "Total%1$s term_of%1$s(Early%1$s early) {\n", suffix);
        write_function_body(writer, body);
        return;
    }
    text_format(writer->source,
                "#define Squared%1$s %2$s\nSquared%1$s element_of%1$s(Early%1$s early) {\n", suffix,
                type_facts[body->nodes[root->arguments[0]].type].glsl);
    int first = write_nodes(writer, body, false);
    text_format(
        writer->source,
        "    return node%2$d;\n}\n"
        "\nTotal%1$s term_of%1$s(Early%1$s early) { return square_of(element_of%1$s(early)); }\n",
        suffix, first + root->arguments[0]);
}

// The names of an inner fold's types and functions end in `suffix`. `body` is followed by its
// finish.
static void write_fold(struct writer *writer, enum reduction_id fold, const struct formula *body,
                       const char *suffix)
{
    const struct node *root = formula_root(body);
    const struct type_facts *type = &type_facts[body[1].nodes[0].type];
    text_format(writer->source,
                "\n#define Total%1$s %2$s\n#define combine%1$s %3$s\n"
                "#define encode_total%1$s encode_%4$s\n#define decode_total%1$s decode_%4$s\n"
                "\nTotal%1$s neutral%1$s() {\n"
                "    Total%1$s total;\n    %5$s(total);\n    return total;\n}\n"
                "\n#define SUMS_EXPONENTIALS%1$s %6$d\n#define STARTS_MOMENTS%1$s %7$d\n",
                suffix, type->glsl, functions[reductions[fold].combine].glsl, type->name,
                reductions[fold].neutral, reductions[fold].enter == FUNCTION_SCALE,
                starts_moments(body));
    text_format(writer->source, "#define SUMS_SQUARES%s %d\n", suffix, squares_real_elements(body));
    if (fold_sums_products(fold, body)) {
        text_format(writer->source,
                    "Total%1$s accumulate%1$s(Total%1$s total, Early%1$s early) {\n", suffix);
        int first = write_nodes(writer, body, false);
        text_format(writer->source, "    return multiply_add(node%d, node%d, total);\n}\n",
                    first + root->arguments[0], first + root->arguments[1]);
        return;
    }
    write_term(writer, body, suffix);
    text_format(writer->source,
                "\nTotal%1$s accumulate%1$s(Total%1$s total, Early%1$s early) {\n"
                "    return combine%1$s(total, term_of%1$s(early));\n}\n",
                suffix);
}

// A finish whose result a later region reads.
static void write_settling(struct writer *writer, const struct formula *finish, const char *suffix)
{
    const struct type_facts *type = &type_facts[formula_root(finish)->type];
    text_format(writer->source,
                "\n#define Settled%1$s %2$s\n#define encode_settled%1$s encode_%3$s\n"
                "#define decode_settled%1$s decode_%3$s\n"
                "Settled%1$s settle%1$s(Total%1$s total, Late%1$s late) {\n",
                suffix, type->glsl, type->name);
    write_function_body(writer, finish);
}

// As globals, since lavapipe moves nothing out of a loop. There a constant's square root would be
// taken for each tile, behind a branch that makes LLVM spill the tile's operands.
static void write_fixed_nodes(const struct launch *launch, struct text *source)
{
    struct writer writer = {launch, source};
    text_format(source, "\n");
    for (enum region region = 0; region < REGION_COUNT; region++)
        write_nodes(&writer, &launch->step->regions[region], true);
}

void generate_formula(const struct launch *launch, struct text *source)
{
    write_fixed_nodes(launch, source);
    struct writer writer = {launch, source};
    const struct step *step = launch->step;
    for (int inner = 0; inner < step->inner_count; inner++) {
        write_fold(&writer, step->inner_folds[inner], step->regions + 2 * (size_t)inner,
                   inner_suffix(inner));
        write_settling(&writer, &step->inner[inner].finish, inner_suffix(inner));
        text_format(source, "Settled_%1$d inner_%1$d;\n", inner);
    }
    if (step_folds(step))
        write_fold(&writer, step->fold, &step->regions[REGION_BODY], "");
    if (step->kind == STEP_BROADCAST)
        write_settling(&writer, &step->finish, "");
    else
        text_format(source, "\n#define Settled %s\n", step_folds(step) ? "Total" : "Early");
    text_format(source, "\nValue0 evaluate(Settled %s, Late late) {\n",
                step_folds(step) ? "total" : "early");
    write_function_body(&writer, step->kind == STEP_BROADCAST ? &step->broadcast : &step->finish);
}
