// Strips the exponent: every value becomes a mantissa, and one whole exponent for all its elements.
// Before a product, a step finds the largest element of each factor, and the smaller factor is
// scaled for both. The product itself is then the step that it was, and powers of two round
// nothing.
#include "planner/graph/building.h"

#include <float.h>
#include <math.h>

enum {
    NONE = -1,
    OF_ZEROS = -(1 << 30), // what FUNCTION_EXPONENT_OF gives, below any other exponent
    // How far the smaller factor is scaled for the larger one, so that it stays within f32.
    MOST_RAISED = 100,
    MOST_LOWERED = 64,
};

struct stripped {
    int mantissa, exponent; // the second is NONE for 0
    int peak;     // the exponent of the mantissa's largest part, or NONE until it is needed
    bool is_tame; // the mantissa is far enough from overflowing to be summed
    bool is_unit; // the mantissa is 1
};

static vke_status call_with(struct graph *graph, enum function_id function, int number, int *value)
{
    int constant = 0;
    TRY(graph_constant(graph, TYPE_I32, number, &constant));
    return graph_combine(graph, function, constant, value);
}

// Adds or subtracts exponents, of which either may be NONE.
static vke_status join_exponents(struct graph *graph, enum function_id function, int other,
                                 int *exponent)
{
    if (other == NONE)
        return VKE_OK;
    if (*exponent == NONE && function == FUNCTION_ADD) {
        *exponent = other;
        return VKE_OK;
    }
    if (*exponent == NONE)
        TRY(graph_constant(graph, TYPE_I32, 0, exponent));
    return graph_combine(graph, function, other, exponent);
}

static vke_status apply(struct graph *graph, enum function_id function, enum value_type type,
                        int argument, int *value)
{
    return graph_call(graph, function, type, (int[NODE_MAX_ARGUMENTS]){argument}, value);
}

// Of the larger part of a complex number, which unlike its magnitude needs no root.
static vke_status take_size(struct graph *graph, int value, int *size)
{
    enum value_type type = graph->values[value].node.type, real = type_real(type);
    if (!type_is_complex(type))
        return apply(graph, FUNCTION_ABS, real, value, size);
    int other = 0;
    TRY(apply(graph, FUNCTION_REAL, real, value, size));
    TRY(apply(graph, FUNCTION_ABS, real, *size, size));
    TRY(apply(graph, FUNCTION_IMAG, real, value, &other));
    TRY(apply(graph, FUNCTION_ABS, real, other, &other));
    return graph_combine(graph, FUNCTION_NAN_MAXIMUM, other, size);
}

// The peak gets a step of its own, so that all of them share their shaders.
static vke_status measure(struct graph *graph, struct stripped *value)
{
    if (value->peak != NONE)
        return VKE_OK;
    struct label_set labels = graph->values[value->mantissa].labels;
    TRY(take_size(graph, value->mantissa, &value->peak));
    if (labels.count > 0)
        TRY(graph_fold(graph, REDUCTION_NANMAX, labels, 0, &value->peak));
    TRY(apply(graph, FUNCTION_EXPONENT_OF, TYPE_I32, value->peak, &value->peak));
    graph->values[value->peak].is_stored = labels.count > 0;
    return VKE_OK;
}

// The peak within some bounds. For zeros any exponent will do.
static vke_status bounded_peak(struct graph *graph, struct stripped *value, int lowest, int highest,
                               int *peak)
{
    TRY(measure(graph, value));
    *peak = value->peak;
    TRY(call_with(graph, FUNCTION_MAXIMUM, lowest, peak));
    return call_with(graph, FUNCTION_MINIMUM, highest, peak);
}

// The same value, with an exponent that is greater by `shift`.
static vke_status shift_down(struct graph *graph, int shift, struct stripped *value)
{
    *value = (struct stripped){value->mantissa, value->exponent, NONE, true};
    TRY(join_exponents(graph, FUNCTION_ADD, shift, &value->exponent));
    return graph_call(graph, FUNCTION_SHIFT_DOWN, graph->values[value->mantissa].node.type,
                      (int[NODE_MAX_ARGUMENTS]){value->mantissa, shift}, &value->mantissa);
}

// Brings the largest part to between a half and 1, and then shifts by `further` unless that is
// NONE.
static vke_status normalise(struct graph *graph, struct stripped *value, int further,
                            struct stripped *normal)
{
    int shift = 0;
    TRY(bounded_peak(graph, value, DBL_MIN_EXP - DBL_MANT_DIG, DBL_MAX_EXP, &shift));
    TRY(join_exponents(graph, FUNCTION_ADD, further, &shift));
    *normal = *value;
    return shift_down(graph, shift, normal);
}

static double size_of(const struct graph *graph, const struct stripped *value)
{
    return labels_size(graph->values[value->mantissa].labels, graph->problem->extents);
}

static vke_status multiply(struct graph *graph, struct stripped *left, struct stripped *right,
                           struct stripped *product)
{
    if (left->is_unit || right->is_unit) {
        *product = left->is_unit ? *right : *left;
        return join_exponents(graph, FUNCTION_ADD, (left->is_unit ? left : right)->exponent,
                              &product->exponent);
    }
    bool scales_left = size_of(graph, left) < size_of(graph, right);
    struct stripped *larger = scales_left ? right : left;
    int further = 0;
    TRY(bounded_peak(graph, larger, -MOST_RAISED, MOST_LOWERED, &further));
    TRY(normalise(graph, scales_left ? left : right, further, product));
    TRY(join_exponents(graph, FUNCTION_ADD, larger->exponent, &product->exponent));
    int second = scales_left ? right->mantissa : product->mantissa;
    product->mantissa = scales_left ? product->mantissa : left->mantissa;
    return graph_combine(graph, FUNCTION_MULTIPLY, second, &product->mantissa);
}

// The divisor's small elements make the quotient's large ones, so it is left as it is.
static vke_status divide(struct graph *graph, struct stripped *dividend, struct stripped *divisor,
                         struct stripped *quotient)
{
    int excess = 0, further = NONE;
    TRY(bounded_peak(graph, divisor, MOST_LOWERED, DBL_MAX_EXP, &excess));
    TRY(graph_constant(graph, TYPE_I32, MOST_LOWERED, &further));
    TRY(graph_combine(graph, FUNCTION_SUBTRACT, excess, &further));
    TRY(normalise(graph, dividend, further, quotient));
    TRY(join_exponents(graph, FUNCTION_SUBTRACT, divisor->exponent, &quotient->exponent));
    quotient->is_tame = false;
    return graph_combine(graph, FUNCTION_DIVIDE, divisor->mantissa, &quotient->mantissa);
}

// The exponent of the value's largest part, or `of_zeros`.
static vke_status whole_exponent(struct graph *graph, struct stripped *value, int of_zeros,
                                 int *whole)
{
    TRY(measure(graph, value));
    int arguments[NODE_MAX_ARGUMENTS] = {value->peak, 0, value->peak};
    TRY(call_with(graph, FUNCTION_EQUAL, OF_ZEROS, &arguments[0]));
    TRY(graph_constant(graph, TYPE_I32, of_zeros, &arguments[1]));
    TRY(join_exponents(graph, FUNCTION_ADD, value->exponent, &arguments[2]));
    return graph_call(graph, FUNCTION_WHERE, TYPE_I32, arguments, whole);
}

static vke_status add(struct graph *graph, enum function_id function, struct stripped *left,
                      struct stripped *right, struct stripped *sum)
{
    struct stripped terms[] = {*left, *right};
    int common = 0, other = 0;
    TRY(whole_exponent(graph, left, OF_ZEROS, &common));
    TRY(whole_exponent(graph, right, OF_ZEROS, &other));
    TRY(graph_combine(graph, FUNCTION_MAXIMUM, other, &common));
    graph->values[common].is_stored = true;
    for (int index = 0; index < 2; index++) {
        int shift = common;
        TRY(join_exponents(graph, FUNCTION_SUBTRACT, terms[index].exponent, &shift));
        TRY(shift_down(graph, shift, &terms[index]));
    }
    *sum = (struct stripped){terms[0].mantissa, common, NONE, true};
    return graph_combine(graph, function, terms[1].mantissa, &sum->mantissa);
}

// The node on a mantissa in the place of its argument.
static vke_status pass_through(struct graph *graph, struct node node, struct stripped *argument,
                               struct stripped *made)
{
    *made = *argument;
    if (node.kind == NODE_REDUCTION && !argument->is_tame)
        TRY(normalise(graph, argument, NONE, made));
    made->peak = NONE;
    made->is_unit &= node.function == FUNCTION_CAST;
    node.arguments[0] = made->mantissa;
    return graph_add(graph, (struct value){.node = node}, &made->mantissa);
}

// 2 to a whole number is an exponent, as it stands.
static vke_status take_power(struct graph *graph, struct node node, struct stripped *power)
{
    const struct node *base = &graph->values[node.arguments[0]].node;
    int whole = node.arguments[1];
    while (graph->values[whole].node.function == FUNCTION_REAL ||
           (graph->values[whole].node.function == FUNCTION_CAST &&
            type_is_floating(graph->values[whole].node.type)))
        whole = graph->values[whole].node.arguments[0];
    if (base->kind != NODE_CONSTANT || base->number.real != 2 ||
        graph->values[whole].node.type != TYPE_I32 || graph->values[whole].labels.count > 0)
        return fail(VKE_ERROR_SPEC, "the exponent cannot be stripped from '^', but for 2 to the "
                                    "power of an i32 operand without axes");
    *power = (struct stripped){0, whole, NONE, true, true};
    return graph_constant(graph, node.type, 1, &power->mantissa);
}

// The count of a mean may be beyond the type.
static vke_status take_constant(struct graph *graph, struct node node, struct stripped *constant)
{
    int exponent = 0;
    if (!isfinite(node.number.real))
        return VKE_OK;
    TRY(graph_constant(graph, node.type, frexp(node.number.real, &exponent), &constant->mantissa));
    return graph_constant(graph, TYPE_I32, exponent, &constant->exponent);
}

static vke_status strip_value(struct graph *graph, struct stripped *all, int index)
{
    const struct node node = graph->values[index].node;
    struct stripped *own = &all[index], *first = &all[node.arguments[0]];
    struct stripped *second = &all[node.arguments[1]];
    *own = (struct stripped){index, NONE, NONE};
    if (!type_is_floating(node.type) || node.kind == NODE_OPERAND ||
        (node.function == FUNCTION_CAST &&
         !type_is_floating(graph->values[node.arguments[0]].node.type)))
        return VKE_OK;
    if (node.kind == NODE_CONSTANT)
        return take_constant(graph, node, own);
    if (node.kind == NODE_REDUCTION && node.reduction == REDUCTION_SUM)
        return pass_through(graph, node, first, own);
    switch (node.function) {
    case FUNCTION_MULTIPLY:
        TRY(multiply(graph, first, second, own));
        return graph_cast(graph, node.type, &own->mantissa);
    case FUNCTION_DIVIDE:
        return divide(graph, first, second, own);
    case FUNCTION_ADD:
    case FUNCTION_SUBTRACT:
        return add(graph, node.function, first, second, own);
    case FUNCTION_POWER:
        return take_power(graph, node, own);
    default:
        return function_scales_along(node.function)
                   ? pass_through(graph, node, first, own)
                   : fail(VKE_ERROR_SPEC, "the exponent cannot be stripped from this formula, as "
                                          "it does not scale with its operands");
    }
}

// A network's step stays one, and the sum of its exponents becomes another.
static void carry_marks(struct graph *graph, int index, struct stripped stripped)
{
    const struct value *given = &graph->values[index];
    struct value *made = &graph->values[stripped.mantissa];
    if (stripped.mantissa <= index)
        return;
    made->is_stored |= given->is_stored;
    made->is_partial = given->is_partial;
    made->is_join = given->is_join;
    if (stripped.exponent > index)
        graph->values[stripped.exponent].is_stored |= given->is_stored;
}

static vke_status strip_all(struct graph *graph, int root, struct stripped *stripped)
{
    struct stripped *all = NULL;
    bool *is_used = NULL;
    TRY(ARENA_NEW(graph->arena, all, root + 1));
    TRY(ARENA_NEW(graph->arena, is_used, root + 1));
    is_used[root] = true;
    for (int index = root; index >= 0; index--)
        for (int place = 0; is_used[index] && place < graph->values[index].node.argument_count;
             place++)
            is_used[graph->values[index].node.arguments[place]] = true;
    for (int index = 0; index <= root; index++) {
        if (!is_used[index])
            continue;
        TRY(strip_value(graph, all, index));
        carry_marks(graph, index, all[index]);
    }
    *stripped = all[root];
    return VKE_OK;
}

vke_status graph_lower_stripped(struct graph *graph)
{
    const struct problem *problem = graph->problem;
    struct problem plain = *problem;
    struct problem_tensor result = problem->results[0];
    int exponent = 0;
    if (problem_result_size(problem, 0) == 0) {
        TRY(graph_constant(graph, TYPE_I32, 0, &exponent));
        return graph_add_result(graph, 1, exponent);
    }
    // The mantissa is rounded to its dtype only once it has been scaled.
    result.dtype = (vke_dtype)formula_root(&problem->formula)->type;
    plain.results = &result;
    plain.result_count = 1;
    graph->problem = &plain;
    vke_status status = graph_lower(graph);
    graph->problem = problem;
    TRY(status);

    struct stripped whole, normal;
    TRY(strip_all(graph, graph->root, &whole));
    TRY(normalise(graph, &whole, NONE, &normal));
    TRY(whole_exponent(graph, &whole, 0, &exponent));
    graph->root = 0;
    TRY(graph_add_result(graph, 0, normal.mantissa));
    return graph_add_result(graph, 1, exponent);
}

void graph_lay_out_for_products(struct graph *graph)
{
    for (int fold = 0; fold <= graph->root; fold++) {
        const struct value *sum = &graph->values[fold];
        if (sum->node.kind != NODE_REDUCTION || sum->node.reduction != REDUCTION_SUM)
            continue;
        const struct node *product = &graph->values[sum->node.arguments[0]].node;
        for (int place = 0; product->function == FUNCTION_MULTIPLY && place < 2; place++)
            graph->values[product->arguments[place]].reader_fold = fold;
    }
}
