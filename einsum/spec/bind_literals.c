// Rounds a literal that is compared with f16 or bf16 elements as those were rounded. Otherwise the
// element that was stored from 0.1 would not equal 0.1.
#include "einsum/spec/binder.h"

#include <math.h>

// What a value is sure to be a number of the narrow dtype for.
enum origin { ORIGIN_OTHER, ORIGIN_LITERAL, ORIGIN_ELEMENTS };

static double rounded_to(vke_dtype dtype, double value)
{
    int precision = dtype == VKE_F16 ? 11 : 8, max_exponent = dtype == VKE_F16 ? 15 : 127;
    if (value == 0 || !isfinite(value))
        return value;
    int last_bit = (int)fmax(ilogb(value), 1 - max_exponent) - (precision - 1);
    double rounded = ldexp(nearbyint(ldexp(value, -last_bit)), last_bit);
    return fabs(rounded) < ldexp(2, max_exponent) ? rounded : copysign(INFINITY, value);
}

// Whether the value is always one of its arguments' values, but for the sign.
static bool only_selects(const struct node *node)
{
    const struct reduction *row = &reductions[node->reduction];
    enum function_id function =
        node->kind == NODE_REDUCTION && !row->enter ? row->combine : node->function;
    return function == FUNCTION_NEGATE || function == FUNCTION_ABS || function == FUNCTION_CONJ ||
           function == FUNCTION_REAL || function == FUNCTION_WHERE || function == FUNCTION_RELU ||
           function == FUNCTION_CLIP || function == FUNCTION_MINIMUM ||
           function == FUNCTION_MAXIMUM || function == FUNCTION_NAN_MINIMUM ||
           function == FUNCTION_NAN_MAXIMUM;
}

static enum origin origin_of(const struct problem *problem, const struct node *node,
                             const enum origin *origins, vke_dtype dtype)
{
    if (node->kind == NODE_OPERAND)
        return problem->operands[node->slot].dtype == dtype ? ORIGIN_ELEMENTS : ORIGIN_OTHER;
    if (node->kind == NODE_CONSTANT)
        return isnan(node->number.real) || rounded_to(dtype, node->number.real) == node->number.real
                   ? ORIGIN_LITERAL
                   : ORIGIN_OTHER;
    enum origin origin = ORIGIN_OTHER;
    for (int place = node->function == FUNCTION_WHERE;
         only_selects(node) && place < node->argument_count; place++) {
        if (origins[node->arguments[place]] == ORIGIN_OTHER)
            return ORIGIN_OTHER;
        if (origins[node->arguments[place]] > origin)
            origin = origins[node->arguments[place]];
    }
    return origin;
}

vke_status bind_literals(struct binder *binder, vke_dtype dtype)
{
    const struct formula *formula = &binder->problem->formula;
    enum origin *origins = NULL;
    if (dtype != VKE_F16 && dtype != VKE_BF16)
        return VKE_OK;
    TRY(ARENA_NEW(binder->arena, origins, formula->count));
    for (int index = 0; index < formula->count; index++) {
        const struct node *node = &formula->nodes[index];
        origins[index] = origin_of(binder->problem, node, origins, dtype);
        for (int place = 0; function_compares(node->function) && place < 2; place++) {
            struct node *literal = &formula->nodes[node->arguments[place]];
            if (literal->kind == NODE_CONSTANT &&
                origins[node->arguments[1 - place]] == ORIGIN_ELEMENTS)
                literal->number = (struct number){rounded_to(dtype, literal->number.real)};
        }
    }
    return VKE_OK;
}
