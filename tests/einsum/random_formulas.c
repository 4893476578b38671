// Seeded random formulas against the plain reference: reductions within reductions, inner copies
// of labels, groups, broadcasts and many operands.
// NOLINTBEGIN(misc-no-recursion)
#include "runtime/numbers.h"
#include "runtime/text.h"
#include "tests/support/forced.h"
#include "tests/support/reference.h"

#include <math.h>
#include <string.h>

// The labels are i to m. Only l and m are ever grouped, and only i is broadcast.
enum { LABELS = 5, GROUPED = 3 << 3, ALL_LABELS = (1 << LABELS) - 1 };
// The reference's work for one element, and a size below which f32 holds every whole number.
enum { MAX_OPERANDS = 12, MAX_WORK = 1500, MAX_MAGNITUDE = 1 << 22 };

// What formulas are made of. In a pattern, each # is a part. Lists end with a null.
struct dialect {
    vke_dtype dtype;
    double tolerance;
    const char *const *patterns, *const *reductions;
    const char *limiter; // a pattern that gives at most 3
    bool broadcasts;     // formulas end by taking a fold of the first operand from each element
};

struct drawing {
    const struct dialect *dialect;
    uint64_t state;
    int64_t extents[LABELS];
    unsigned output, labels_of[MAX_OPERANDS];
    int count;
    vke_tensor *operands[MAX_OPERANDS];
};

struct subformula {
    struct text text;
    unsigned labels;
    double magnitude, work; // upper bounds
};

static struct subformula draw_part(struct drawing *drawing, int depth);

static int below(struct drawing *drawing, int bound)
{
    return (int)random_below(&drawing->state, bound);
}

static const char *one_of(struct drawing *drawing, const char *const *list)
{
    int count = 1;
    while (list[count])
        count++;
    return list[below(drawing, count)];
}

static double size_of(const struct drawing *drawing, unsigned labels)
{
    double size = 1;
    for (int label = 0; label < LABELS; label++)
        size *= labels >> label & 1 ? (double)drawing->extents[label] : 1;
    return size;
}

static void write_set(struct text *text, unsigned labels)
{
    for (int label = 0; label < LABELS; label++)
        if (labels >> label & 1)
            text_format(text, "%c", 'i' + label);
}

// Writes the labels from a random one on, and returns the shape that they stand for.
static struct shape draw_term(struct drawing *drawing, unsigned labels, bool may_broadcast,
                              struct text *spec)
{
    struct shape shape = {0};
    if ((labels & GROUPED) == GROUPED && below(drawing, 2)) {
        text_format(spec, below(drawing, 2) ? "(lm)" : "(ml)");
        shape.extents[shape.rank++] = (int64_t)size_of(drawing, GROUPED);
        labels &= ~GROUPED;
    }
    for (int place = 0, first = below(drawing, LABELS); place < LABELS; place++) {
        int label = (first + place) % LABELS;
        if (!(labels >> label & 1))
            continue;
        text_format(spec, "%c", 'i' + label);
        bool is_broadcast = may_broadcast && label == 0 && below(drawing, 4) == 0;
        shape.extents[shape.rank++] = is_broadcast ? 1 : drawing->extents[label];
    }
    return shape;
}

static struct subformula draw_leaf(struct drawing *drawing)
{
    struct subformula part = {.magnitude = 6, .work = 1};
    int kind = below(drawing, 12), label = below(drawing, LABELS),
        operand = below(drawing, drawing->count);
    if (kind == 0) {
        text_format(&part.text, "(%d)", below(drawing, 7) - 3);
    } else if (kind == 1) {
        bool is_index = below(drawing, 3);
        text_format(&part.text, "%s(%c)", is_index ? "index" : "size", 'i' + label);
        part.labels = (unsigned)is_index << label;
    } else if (kind == 2) {
        text_format(&part.text, "add(...)");
        part = (struct subformula){part.text, ALL_LABELS, 6.0 * drawing->count, drawing->count};
    } else {
        text_format(&part.text, kind % 2 ? "%c" : "a%d", kind % 2 ? 'a' + operand : operand);
        part.labels = drawing->labels_of[operand];
    }
    return part;
}

// Fills a pattern with the given part, if any, and else with new ones.
static struct subformula fill_pattern(struct drawing *drawing, const char *pattern, int depth,
                                      const struct subformula *given)
{
    bool multiplies = strchr(pattern, '*'), squares = strchr(pattern, '^');
    struct subformula whole = {.magnitude = 1, .work = 1};
    for (; *pattern; pattern++) {
        if (*pattern != '#') {
            text_append(&whole.text, pattern, 1);
            continue;
        }
        struct subformula part = given ? *given : draw_part(drawing, depth - 1);
        text_append(&whole.text, part.text.data, part.text.length);
        text_free(&part.text);
        whole.labels |= part.labels;
        whole.work += part.work;
        whole.magnitude =
            multiplies ? whole.magnitude * part.magnitude : whole.magnitude + part.magnitude;
    }
    whole.magnitude *= squares ? whole.magnitude : 1;
    return whole;
}

static struct subformula limited(struct drawing *drawing, struct subformula part, double magnitude)
{
    if (part.magnitude <= magnitude)
        return part;
    part = fill_pattern(drawing, drawing->dialect->limiter, 0, &part);
    part.magnitude = 3;
    return part;
}

static struct subformula folded(struct drawing *drawing, const char *name, unsigned labels,
                                struct subformula part)
{
    double size = size_of(drawing, labels);
    if (strcmp(name, "prod") == 0 && pow(part.magnitude, size) > MAX_MAGNITUDE)
        name = "sum";
    bool keeps_labels = strcmp(name, "softmax") == 0,
         needs_brackets = labels != (part.labels & ~drawing->output) || below(drawing, 2);
    struct subformula whole = {.labels = keeps_labels ? part.labels : part.labels & ~labels,
                               .magnitude = strcmp(name, "prod") == 0 ? pow(part.magnitude, size)
                                                                      : part.magnitude * size,
                               .work = part.work * size};
    text_format(&whole.text, "%s%s", name, needs_brackets ? "[" : "");
    write_set(&whole.text, needs_brackets ? labels : 0);
    text_format(&whole.text, "%s(%s)", needs_brackets ? "]" : "", part.text.data);
    text_free(&part.text);
    return whole;
}

// Three of these can be multiplied without rounding.
static struct subformula draw_part(struct drawing *drawing, int depth)
{
    const double most = cbrt(MAX_MAGNITUDE);
    if (depth == 0 || below(drawing, 8) == 0)
        return draw_leaf(drawing);
    struct subformula part =
        fill_pattern(drawing, one_of(drawing, drawing->dialect->patterns), depth, NULL);
    unsigned labels = part.labels & (below(drawing, 3) ? (unsigned)below(drawing, 1 << LABELS)
                                                       : ~drawing->output);
    if (labels && below(drawing, 2) && part.work * size_of(drawing, labels) < MAX_WORK)
        part = folded(drawing, one_of(drawing, drawing->dialect->reductions), labels,
                      limited(drawing, part, MAX_MAGNITUDE / size_of(drawing, labels)));
    return limited(drawing, part, most);
}

static struct subformula draw_broadcast(struct drawing *drawing, int depth)
{
    struct subformula body = fill_pattern(drawing, "(a + #)", depth, NULL);
    body.labels = ALL_LABELS;
    struct subformula fold = folded(drawing, one_of(drawing, drawing->dialect->reductions),
                                    1 + (unsigned)below(drawing, ALL_LABELS), body);
    struct subformula whole = fill_pattern(drawing, "a + # - ", depth, NULL);
    text_append(&whole.text, fold.text.data, fold.text.length);
    text_free(&fold.text);
    return whole;
}

static void check_random_formula(const struct dialect *dialect, int depth, uint64_t seed)
{
    struct drawing drawing = {dialect, seed};
    struct text spec = {0};
    for (int label = 0; label < LABELS; label++)
        drawing.extents[label] = 1 + below(&drawing, label < 2 ? 5 : 3);
    drawing.count = 1 + below(&drawing, MAX_OPERANDS);
    // The first operand has every label, and so settles their sizes.
    for (int index = 0; index < drawing.count; index++) {
        unsigned labels = (unsigned)below(&drawing, 1 << LABELS);
        labels &= (unsigned)below(&drawing, 1 << LABELS) | 1U << below(&drawing, LABELS);
        drawing.labels_of[index] = index == 0 ? ALL_LABELS : labels;
        text_format(&spec, "%s", index > 0 ? "," : "");
        struct shape shape = draw_term(&drawing, drawing.labels_of[index], index > 0, &spec);
        drawing.operands[index] = small_whole_tensor(dialect->dtype, shape, &drawing.state);
    }
    text_format(&spec, "->");
    drawing.output = dialect->broadcasts ? ALL_LABELS : (unsigned)below(&drawing, 1 << LABELS);
    draw_term(&drawing, drawing.output, false, &spec);

    struct subformula root =
        dialect->broadcasts ? draw_broadcast(&drawing, 1 + depth % 2) : draw_part(&drawing, depth);
    if (root.labels & ~drawing.output)
        root = folded(&drawing, "sum", root.labels & ~drawing.output, root);
    text_format(&spec, "; m=%d; %s", (int)drawing.extents[LABELS - 1], root.text.data);
    expect_like_reference(spec.data, drawing.count, drawing.operands, dialect->tolerance);
    for (int index = 0; index < drawing.count; index++)
        vke_tensor_release(drawing.operands[index]);
    text_free(&root.text);
    text_free(&spec);
}

static void check_random_formulas(const struct dialect *dialect, int rounds)
{
    test_require_dtype(dialect->dtype);
    for (int round = 0; round < rounds; round++)
        check_random_formula(dialect, 1 + round % 4, 1000 * (uint64_t)dialect->dtype + round);
}

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define RING "(# + #)", "(# - #)", "(# * #)", "(# * # * #)", "(# + # + #)", "(-#)", "(#^2)"

Test(random_formulas, exact_in_f32_and_i32)
{
    struct dialect dialect = {
        VKE_F32, 0, LIST(RING, "abs(#)", "(# < #)", "maximum(#, #)", "where(#, #, #)"),
        LIST("sum", "sum", "prod", "max", "min", "nanmax"), "minimum(abs(#), 3)"};
    check_random_formulas(&dialect, 8);
    dialect.dtype = VKE_I32;
    check_random_formulas(&dialect, 4);
}

Test(random_formulas, exact_in_c64)
{
    check_random_formulas(
        &(struct dialect){VKE_C64, 0, LIST(RING, "conj(#)", "real(#)", "imag(#)", "where(#, #, #)"),
                          LIST("sum", "prod"), "minimum(abs(real(#)), 3)"},
        4);
}

// Every function here is continuous, so rounding cannot tip a result over.
Test(random_formulas, smooth_in_f64)
{
    check_random_formulas(
        &(struct dialect){VKE_F64, 1e-9, LIST(RING, "(# * # / (1 + abs(#)))", "(-(# * #) / 2)"),
                          LIST("sum", "mean", "max", "logsumexp", "softmax"), "minimum(abs(#), 3)"},
        4);
}

Test(random_formulas, that_broadcast_in_one_launch_and_apart)
{
    struct dialect dialect = {
        VKE_I32,           0, LIST(RING), LIST("sum", "max", "min"), "minimum(abs(#), 3)",
        .broadcasts = true};
    check_random_formulas(&dialect, 6);
    test_force_tiled("rows");
    check_random_formulas(&dialect, 12);
}
// NOLINTEND(misc-no-recursion)
