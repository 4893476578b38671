#include "shaders/formula.h"

int node_weight(const struct node *node, bool divides_exactly)
{
    if (node->kind != NODE_FUNCTION && node->kind != NODE_REDUCTION)
        return 0;
    unsigned uses = type_facts[node->type].uses;
    enum function_id function =
        node->kind == NODE_FUNCTION ? node->function : reductions[node->reduction].combine;
    int weight = functions[function].weight;
    if (!divides_exactly)
        weight += functions[function].correcting_weight;
    if (node->kind == NODE_REDUCTION && uses & USES_SCALED)
        weight += functions[FUNCTION_EXP].weight;
    return weight * (uses & (USES_F64 | USES_I64) ? 2 : 1) * (uses & USES_COMPLEX ? 4 : 1);
}
