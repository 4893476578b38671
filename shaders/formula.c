#include "shaders/formula.h"

#include <math.h>
#include <stdlib.h>

struct number number_in_type(double real, enum value_type type)
{
    int64_t highest = type == TYPE_I32 ? INT32_MAX : INT64_MAX, whole = 0;
    if (real >= (double)highest)
        whole = highest;
    else if (real <= -(double)highest)
        whole = -highest - 1;
    else if (!isnan(real))
        whole = (int64_t)real;
    return (struct number){real, whole, true};
}

bool number_fits(struct number number, vke_dtype dtype)
{
    enum { WHOLE_IN_16_BITS = 256 };
    const struct dtype_facts *facts = &dtype_facts[dtype];
    if (facts->kind == KIND_INTEGER)
        return number.is_whole && number.whole >= facts->least && number.whole <= facts->greatest;
    if (facts->real == VKE_F64 || !isfinite(number.real))
        return true;
    return facts->real == VKE_F32 ? (double)(float)number.real == number.real
                                  : number.is_whole && fabs(number.real) <= WHOLE_IN_16_BITS;
}

static int plain_weight(const struct node *node, bool divides_exactly)
{
    enum { POWER_ENDS = 30, POWER_PRODUCT = 24 }; // instructions of whole_power.glsl
    enum { SMALL_DIVISION = 12 };
    if (node->kind == NODE_WHOLE_POWER) {
        unsigned bits = (unsigned)abs(node->slot);
        return POWER_ENDS + POWER_PRODUCT * (30 - __builtin_clz(bits) + __builtin_popcount(bits));
    }
    if (node_is_power_of_root(node))
        return functions[FUNCTION_SQRT].weight +
               (divides_exactly ? 0 : functions[FUNCTION_SQRT].correcting_weight) +
               (node->slot < 0) * (POWER_ENDS / 2) + abs(node->slot) / 2 * POWER_PRODUCT;
    if (node_has_plain_base(node))
        return functions[FUNCTION_EXP].weight + POWER_PRODUCT;
    if (node_has_small_dividend(node))
        return SMALL_DIVISION;
    if (node->kind != NODE_FUNCTION && node->kind != NODE_REDUCTION)
        return 0;
    const struct function *function =
        &functions[node->kind == NODE_FUNCTION ? node->function
                                               : reductions[node->reduction].combine];
    int weight = function->weight + (divides_exactly ? 0 : function->correcting_weight);
    bool rescales = node->kind == NODE_REDUCTION && type_facts[node->type].uses & USES_SCALED;
    return weight + (rescales ? functions[FUNCTION_EXP].weight : 0);
}

int node_weight(const struct node *node, bool divides_exactly)
{
    unsigned uses = type_facts[node->type].uses;
    return plain_weight(node, divides_exactly) *
           (uses & (USES_F64 | USES_I64 | USES_WHOLE) ? 2 : 1) * (uses & USES_COMPLEX ? 4 : 1);
}

unsigned formula_tensors(const struct formula *formula)
{
    unsigned tensors = 0;
    for (int index = 0; index < formula->count; index++)
        if (formula->nodes[index].kind == NODE_OPERAND)
            tensors |= 1U << formula->nodes[index].slot;
    return tensors;
}

void formula_find_tensors(const struct formula *formula, unsigned *reads)
{
    for (int index = 0; index < formula->count; index++) {
        const struct node *node = &formula->nodes[index];
        reads[index] = node->kind == NODE_OPERAND ? 1U << node->slot : 0;
        for (int place = 0; place < node->argument_count; place++)
            reads[index] |= reads[node->arguments[place]];
    }
}

void formula_find_fixed(const struct formula *formula, bool *is_fixed)
{
    for (int index = 0; index < formula->count; index++) {
        const struct node *node = &formula->nodes[index];
        is_fixed[index] = node->kind == NODE_CONSTANT || node->argument_count > 0;
        for (int place = 0; place < node->argument_count; place++)
            is_fixed[index] &= is_fixed[node->arguments[place]];
    }
}
