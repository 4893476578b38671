#include "planner/graph/zero_signs.h"

bool node_shows_zero_sign(const struct node *node, int place, bool own_shows)
{
    switch (node->function) {
    case FUNCTION_ABS:
        return false;
    case FUNCTION_EXP:
        return !type_is_real(node->type);
    case FUNCTION_DIVIDE:
        return own_shows || place > 0;
    case FUNCTION_ADD:
    case FUNCTION_SUBTRACT:
    case FUNCTION_MULTIPLY:
    case FUNCTION_NEGATE:
    case FUNCTION_WHERE:
        return own_shows;
    default:
        return !function_compares(node->function);
    }
}

// It starts from +0, so the signs of the zeros in it are lost.
static bool is_plain_sum(const struct value *value)
{
    return value->node.kind == NODE_REDUCTION && value->node.reduction == REDUCTION_SUM &&
           value->order == ORDER_NONE && value->node.folded.count > 0;
}

void graph_find_hidden_signs(struct graph *graph)
{
    for (int index = 0; index <= graph->root; index++)
        graph->values[index].hides_zero_sign =
            index < graph->root && graph->values[index].node.kind != NODE_RESULT;
    for (const struct value *value = &graph->values[graph->root]; value > graph->values; value--)
        for (int place = 0; !is_plain_sum(value) && place < value->node.argument_count; place++)
            graph->values[value->node.arguments[place]].hides_zero_sign &=
                !node_shows_zero_sign(&value->node, place, !value->hides_zero_sign);
}
