// From the value that a formula comes to, to the tensor that receives it.
#include "planner/graph/building.h"

// A result that is just uniform() must not be rounded up to 1 by a dtype with fewer bits.
static vke_status keep_uniform_below_one(struct graph *graph, vke_dtype stored, int *value)
{
    static const double below_one[DTYPE_COUNT] = {
        [VKE_F16] = 1 - 0x1p-11, [VKE_BF16] = 1 - 0x1p-8, [VKE_F32] = 1 - 0x1p-24};
    const struct node *node = &graph->values[*value].node;
    vke_dtype dtype = dtype_facts[stored].real;
    if (node->function != FUNCTION_UNIFORM || node->type == type_of_dtype(dtype) ||
        below_one[dtype] == 0)
        return VKE_OK;
    int bound = 0;
    TRY(graph_constant(graph, node->type, below_one[dtype], &bound));
    return graph_combine(graph, FUNCTION_MINIMUM, bound, value);
}

vke_status graph_add_result(struct graph *graph, int result, int value)
{
    const struct problem *problem = graph->problem;
    const struct problem_tensor *given = &problem->results[result];
    struct step_tensor tensor = {type_of_dtype(given->dtype),
                                 result_storage(problem->operand_count, result),
                                 given->misalignment};
    TRY(keep_uniform_below_one(graph, given->dtype, &value));
    enum value_type type = graph->values[value].node.type;
    if (tensor.type == TYPE_I64 && (type == TYPE_POSITION || type == TYPE_WHOLE))
        tensor.type = type;
    TRY(graph_cast(graph, tensor.type, &value));
    TRY(graph_place(graph, given->axes, given->axis_count, tensor, &graph->result));
    if (problem->result_count == 1) {
        graph->root = value;
        return VKE_OK;
    }
    // A result has an argument, so it is not the first value.
    graph->values[graph->root].is_stored |= graph->root > 0;
    struct value added = graph->result;
    added.node = (struct node){NODE_RESULT, tensor.type, .argument_count = 1, .arguments = {value}};
    return graph_add(graph, added, &graph->root);
}
