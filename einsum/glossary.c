// vke_term_get(): a term for each row of the tables in shaders/functions.c that a spec can name.
#include "runtime/numbers.h"
#include "shaders/functions.h"

#include <pthread.h>
#include <stdio.h>
#include <vkeinsum.h>

static const char *const function_descriptions[FUNCTION_COUNT] = {
    [FUNCTION_ADD] = "Sum",
    [FUNCTION_SUBTRACT] = "Difference",
    [FUNCTION_MULTIPLY] = "Product",
    [FUNCTION_DIVIDE] = "Quotient",
    [FUNCTION_NEGATE] = "Negation",
    [FUNCTION_POWER] = "Power",
    [FUNCTION_EQUAL] = "1 if equal, else 0",
    [FUNCTION_NOT_EQUAL] = "1 if unequal",
    [FUNCTION_LESS] = "1 if less",
    [FUNCTION_LESS_EQUAL] = "1 if less or equal",
    [FUNCTION_GREATER] = "1 if greater",
    [FUNCTION_GREATER_EQUAL] = "1 if greater or equal",
    [FUNCTION_ABS] = "Magnitude",
    [FUNCTION_SQRT] = "Square root",
    [FUNCTION_EXP] = "e to the power",
    [FUNCTION_LOG] = "Natural logarithm",
    [FUNCTION_TANH] = "Hyperbolic tangent",
    [FUNCTION_SIN] = "Sine, of radians",
    [FUNCTION_COS] = "Cosine, of radians",
    [FUNCTION_FLOOR] = "Round down",
    [FUNCTION_CONJ] = "Complex conjugate",
    [FUNCTION_REAL] = "Real part",
    [FUNCTION_IMAG] = "Imaginary part",
    [FUNCTION_MINIMUM] = "The lesser of two",
    [FUNCTION_MAXIMUM] = "The greater of two",
    [FUNCTION_WHERE] = "b where a is not 0, else c",
    [FUNCTION_FLOOR_DIVIDE] = "Quotient, rounded down",
    [FUNCTION_REMAINDER] = "Remainder, with the sign of b",
    [FUNCTION_AND] = "1 if neither is 0",
    [FUNCTION_OR] = "1 unless both are 0",
    [FUNCTION_NOT] = "1 if it is 0",
    [FUNCTION_RELU] = "Negative numbers become 0",
    [FUNCTION_CLIP] = "Keep a between b and c",
    [FUNCTION_CEIL] = "Round up",
    [FUNCTION_ROUND] = "Round, halves to even",
    [FUNCTION_SIGN] = "-1, 0 or 1",
    [FUNCTION_ISNAN] = "1 if NaN",
    [FUNCTION_ISFINITE] = "1 unless infinite or NaN",
    [FUNCTION_RSQRT] = "1 over the square root",
    [FUNCTION_EXPM1] = "exp(a) - 1, exact near 0",
    [FUNCTION_LOG1P] = "log(1 + a), exact near 0",
    [FUNCTION_LOG2] = "Logarithm to base 2",
    [FUNCTION_LOG10] = "Logarithm to base 10",
    [FUNCTION_SIGMOID] = "1 / (1 + exp(-a))",
    [FUNCTION_ERF] = "Error function",
    [FUNCTION_TAN] = "Tangent, of radians",
    [FUNCTION_ASIN] = "Inverse sine",
    [FUNCTION_ACOS] = "Inverse cosine",
    [FUNCTION_ATAN] = "Inverse tangent",
    [FUNCTION_ATAN2] = "Angle of the point (b, a)",
    [FUNCTION_ANGLE] = "Angle of a complex number",
    [FUNCTION_SINH] = "Hyperbolic sine",
    [FUNCTION_COSH] = "Hyperbolic cosine",
    [FUNCTION_UNIFORM] = "Random in [0, 1), by seed",
    [FUNCTION_NORMAL] = "Standard normal, by seed",
};

static const char *const reduction_descriptions[FOLD_COUNT] = {
    [REDUCTION_SUM] = "Sum",
    [REDUCTION_PROD] = "Product",
    [REDUCTION_MEAN] = "Average",
    [REDUCTION_MAX] = "Greatest element",
    [REDUCTION_MIN] = "Least element",
    [REDUCTION_NANMAX] = "Greatest, skipping NaN",
    [REDUCTION_NANMIN] = "Least, skipping NaN",
    [REDUCTION_ARGMAX] = "Position of the greatest",
    [REDUCTION_ARGMIN] = "Position of the least",
    [REDUCTION_LOGSUMEXP] = "log(sum(exp(a))), stable",
    [REDUCTION_SOFTMAX] = "exp(a), scaled to sum to 1",
    [REDUCTION_LOGSOFTMAX] = "Logarithm of softmax, stable",
    [REDUCTION_NANSUM] = "Sum, skipping NaN",
    [REDUCTION_NANMEAN] = "Average, skipping NaN",
    [REDUCTION_ANY] = "1 if any is not 0",
    [REDUCTION_ALL] = "1 if none is 0",
    [REDUCTION_NORM] = "Root of the sum of squares",
    [REDUCTION_VAR] = "Variance, over the count",
    [REDUCTION_STD] = "Standard deviation",
    [REDUCTION_CUMSUM] = "Running sum",
    [REDUCTION_CUMPROD] = "Running product",
    [REDUCTION_CUMMAX] = "Greatest so far",
    [REDUCTION_CUMMIN] = "Least so far",
    [REDUCTION_LOGCUMSUMEXP] = "Running logsumexp",
    [REDUCTION_SORT] = "Ascending and stable, NaN last",
    [REDUCTION_ARGSORT] = "Positions that would sort",
    [REDUCTION_TOPK] = "The greatest few, descending",
    [REDUCTION_ARGTOPK] = "Positions of the greatest few",
};

// What the parser knows without a table's row.
static const vke_term built_in[] = {
    {"add", VKE_TERM_FUNCTION, "Sum of all operands", "i,i,i->i; add(...)", 3, 1},
    {"multiply", VKE_TERM_FUNCTION, "Product of all operands", "i,i,i->i; multiply(...)", 3, 1},
    {"index", VKE_TERM_SOURCE, "Position along a label", "->i; i=3; index(i)"},
    {"size", VKE_TERM_SOURCE, "Size of a label", "i->i; a / size(i)", 1, 1},
    {"pi", VKE_TERM_SOURCE, "3.14159...", "i->i; a * pi", 1, 1},
};

enum { MAX_TERMS = FUNCTION_COUNT + FOLD_COUNT + COUNT_OF(built_in), EXAMPLE_BYTES = 64 };

static vke_term terms[MAX_TERMS];
static char examples[MAX_TERMS][EXAMPLE_BYTES];
static int term_count;

static void add_term(vke_term term)
{
    term.description = term.description ? term.description : "";
    term.example = term.example ? term.example : examples[term_count];
    terms[term_count++] = term;
}

static void add_function(enum function_id id)
{
    static const char *const subscripts[] = {"", "i", "i,i", "i,i,i"};
    static const char *const arguments[] = {"", "a", "a, b", "a, b, c"};
    const struct function *function = &functions[id];
    int arity = function->arity;
    char *example = examples[term_count];
    vke_term term = {function->name, VKE_TERM_FUNCTION, function_descriptions[id], NULL, arity, 1};
    if (function->notation == NOTATION_OPERATOR) {
        term.kind = VKE_TERM_OPERATOR;
        snprintf(example, EXAMPLE_BYTES, arity == 1 ? "i->i; %s a" : "i,i->i; a %s b", term.name);
    } else if (function->notation == NOTATION_SEEDED) {
        term.kind = VKE_TERM_SOURCE;
        term.example_operands = 0;
        snprintf(example, EXAMPLE_BYTES, "->i; i=3; %s(7)", term.name);
    } else {
        snprintf(example, EXAMPLE_BYTES, "%s->i; %s(%s)", subscripts[arity], term.name,
                 arguments[arity]);
    }
    add_term(term);
}

static void add_reduction(enum reduction_id id)
{
    const struct reduction *reduction = &reductions[id];
    bool leaves_axis = reduction_keeps_labels(reduction);
    snprintf(examples[term_count], EXAMPLE_BYTES,
             reduction->descends ? "ij->ik; k=2; %s[j->k](a)"
             : leaves_axis       ? "ij->ij; %s[j](a)"
                                 : "ij->i; %s(a)",
             reduction->name);
    add_term((vke_term){reduction->name, leaves_axis ? VKE_TERM_ALONG : VKE_TERM_REDUCTION,
                        reduction_descriptions[id], NULL, 1, 2});
}

static void add_functions(enum notation notation)
{
    // The power of integers is the same operator to a user.
    for (enum function_id id = 0; id < FUNCTION_COUNT; id++)
        if (functions[id].notation == notation && id != FUNCTION_INTEGER_POWER)
            add_function(id);
}

static void gather_terms(void)
{
    add_functions(NOTATION_OPERATOR);
    add_functions(NOTATION_CALL);
    for (int index = 0; index < COUNT_OF(built_in); index++)
        add_term(built_in[index]);
    add_functions(NOTATION_SEEDED);
    for (enum reduction_id id = 0; id < NAMED_FOLD_COUNT; id++)
        add_reduction(id);
}

int vke_term_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, gather_terms);
    return term_count;
}

const vke_term *vke_term_get(int index)
{
    return index >= 0 && index < vke_term_count() ? &terms[index] : NULL;
}
