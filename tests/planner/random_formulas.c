// Seeded random formulas with nested reductions, against the plain reference, which evaluates them
// as they are written.
#include "runtime/numbers.h"
#include "runtime/text.h"
#include "tests/support/several.h"

enum { LABELS = 3, DEPTH = 4 };

struct drawing {
    uint64_t state;
    enum number_kind kind;
    struct text formula;
    const char *name; // a further leaf, or null, and its labels
    unsigned name_labels;
};

#define ANY (KIND_REAL | KIND_INTEGER | KIND_COMPLEX)
#define ORDERED (KIND_REAL | KIND_INTEGER)
#define FLOATING (KIND_REAL | KIND_COMPLEX)

// In a pattern # is any subformula, $ one exact enough to compare, and @ a reduction's brackets
// with its argument. Sums and products of small whole numbers are exact in any order.
static const struct pattern {
    const char *text;
    unsigned kinds;
    bool is_inexact, keeps_labels;
} patterns[] = {
    {"(# + #)", ANY},
    {"(# - #)", ANY},
    {"(# * #)", ANY},
    {"(# * # * #)", ANY},
    {"(-#)", ANY},
    {"(#)^2", ANY},
    {"($ == $)", ANY},
    {"where($, #, #)", ANY},
    {"sum@", ANY},
    {"sum@", ANY},
    {"sum@", ANY},
    {"(# / 4)", FLOATING},
    {"(# / (abs(#) + 1))", FLOATING, true},
    {"mean@", FLOATING, true},
    {"real(#)", KIND_COMPLEX},
    {"conj(#)", KIND_COMPLEX},
    {"($ < $)", ORDERED},
    {"maximum(#, #)", ORDERED},
    {"max@", ORDERED},
    {"min@", ORDERED},
    {"nanmax@", ORDERED},
    {"prod@", KIND_INTEGER},
    {"logsumexp@", KIND_REAL, true},
    {"softmax@", KIND_REAL, true, true},
};

static const struct {
    const char *text;
    unsigned labels;
} leaves[] = {{"a", 3}, {"a", 3}, {"b", 6},        {"b", 6},       {"c", 4},
              {"d", 5}, {"2", 0}, {"index(j)", 2}, {"size(k)", 0}, {"multiply(...)", 7}};

static void write_labels(unsigned labels, struct text *text)
{
    for (int label = 0; label < LABELS; label++)
        if (labels >> label & 1)
            text_format(text, "%c", 'i' + label);
}

// NOLINTBEGIN(misc-no-recursion): no deeper than DEPTH
// Appends a subformula and returns its labels, of which i is bit 0.
static unsigned draw(struct drawing *drawing, int depth, bool must_be_exact);

// The brackets come first, so the argument is drawn until it has the labels that they name.
static unsigned draw_fold(struct drawing *drawing, int depth, bool must_be_exact, bool keeps)
{
    unsigned folded = 1U << random_below(&drawing->state, LABELS);
    folded |= 1U << random_below(&drawing->state, LABELS);
    struct text outer = drawing->formula;
    unsigned argument = 0;
    for (drawing->formula = (struct text){0}; (argument & folded) != folded;) {
        text_free(&drawing->formula);
        drawing->formula = (struct text){0};
        argument = draw(drawing, depth, must_be_exact);
    }
    text_format(&outer, "[");
    write_labels(folded, &outer);
    text_format(&outer, "](%s)", drawing->formula.data);
    text_free(&drawing->formula);
    drawing->formula = outer;
    return keeps ? argument : argument & ~folded;
}

static unsigned draw(struct drawing *drawing, int depth, bool must_be_exact)
{
    if (depth == 0 || (depth < DEPTH && random_below(&drawing->state, 4) == 0)) {
        if (drawing->name && random_below(&drawing->state, 2) == 0) {
            text_format(&drawing->formula, "%s", drawing->name);
            return drawing->name_labels;
        }
        int64_t leaf = random_below(&drawing->state, COUNT_OF(leaves));
        text_format(&drawing->formula, "%s", leaves[leaf].text);
        return leaves[leaf].labels;
    }
    const struct pattern *pattern = NULL;
    do
        pattern = &patterns[random_below(&drawing->state, COUNT_OF(patterns))];
    while (!(pattern->kinds & drawing->kind) || (must_be_exact && pattern->is_inexact));

    unsigned labels = 0;
    for (const char *next = pattern->text; *next; next++) {
        if (*next == '@')
            labels |= draw_fold(drawing, depth - 1, must_be_exact, pattern->keeps_labels);
        else if (*next == '#' || *next == '$')
            labels |= draw(drawing, depth - 1, must_be_exact || *next == '$');
        else
            text_format(&drawing->formula, "%c", *next);
    }
    return labels;
}
// NOLINTEND(misc-no-recursion)

static void check_one(struct drawing *drawing, int count, vke_tensor *const operands[],
                      double tolerance)
{
    unsigned labels = draw(drawing, DEPTH, false);
    struct text spec = {0};
    text_format(&spec, "ij,jk,k,ki->");
    write_labels(labels | (unsigned)random_below(&drawing->state, 2), &spec);
    text_format(&spec, "; %s", drawing->formula.data);
    expect_like_reference(spec.data, count, operands, tolerance);
    text_free(&spec);
    text_free(&drawing->formula);
}

// Results that share a name.
static void check_several(struct drawing *drawing, int count, vke_tensor *const operands[],
                          double tolerance)
{
    enum { RESULTS = 3 };
    struct text outputs[RESULTS] = {0}, formulas[RESULTS];
    text_format(&drawing->formula, "let x = ");
    drawing->name_labels = draw(drawing, 2, true);
    drawing->name = "x";
    struct text declaration = drawing->formula;
    struct several several = {"ij,jk,k,ki", .declarations = declaration.data};
    for (int index = 0; index < RESULTS; index++) {
        drawing->formula = (struct text){0};
        unsigned labels = draw(drawing, 2, false);
        write_labels(labels | (unsigned)random_below(&drawing->state, 2), &outputs[index]);
        formulas[index] = drawing->formula;
        several.results[index].output = outputs[index].data ? outputs[index].data : "";
        several.results[index].formula = formulas[index].data;
    }
    expect_like_single_specs(&several, count, operands, tolerance);
    for (int index = 0; index < RESULTS; index++) {
        text_free(&outputs[index]);
        text_free(&formulas[index]);
    }
    text_free(&declaration);
}

static void check_random_formulas(vke_dtype dtype, int rounds, double tolerance,
                                  __typeof__(check_one) check)
{
    for (int round = 0; round < rounds; round++) {
        struct drawing drawing = {(uint64_t)round * (VKE_C128 + 1) + dtype,
                                  dtype_facts[dtype].kind};
        int64_t i = 1 + random_below(&drawing.state, 4), j = 1 + random_below(&drawing.state, 4);
        int64_t k = 1 + random_below(&drawing.state, 4);
        // One operand in three is broadcast along an axis.
        int64_t repeated = random_below(&drawing.state, 3) ? k : 1;
        vke_tensor *operands[] = {small_whole_tensor(dtype, SHAPE(i, j), &drawing.state),
                                  small_whole_tensor(dtype, SHAPE(j, repeated), &drawing.state),
                                  small_whole_tensor(dtype, SHAPE(k), &drawing.state),
                                  small_whole_tensor(dtype, SHAPE(k, i), &drawing.state)};
        check(&drawing, COUNT_OF(operands), operands, tolerance);
        for (int index = 0; index < COUNT_OF(operands); index++)
            vke_tensor_release(operands[index]);
    }
}

Test(random_formulas, in_f64)
{
    check_random_formulas(VKE_F64, 12, 1e-10, check_one);
}

Test(random_formulas, in_i32)
{
    check_random_formulas(VKE_I32, 12, 0, check_one);
}

Test(random_formulas, in_c128)
{
    check_random_formulas(VKE_C128, 12, 1e-10, check_one);
}

Test(random_formulas, with_several_results)
{
    check_random_formulas(VKE_F64, 6, 1e-10, check_several);
}
