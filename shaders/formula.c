#include "shaders/formula.h"

#include <stdlib.h>

static int plain_weight(const struct node *node, bool divides_exactly)
{
    enum { POWER_ENDS = 30, POWER_PRODUCT = 24 }; // instructions of whole_power.glsl
    if (node->kind == NODE_WHOLE_POWER) {
        unsigned bits = (unsigned)abs(node->slot);
        return POWER_ENDS + POWER_PRODUCT * (30 - __builtin_clz(bits) + __builtin_popcount(bits));
    }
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
