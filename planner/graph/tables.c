#include "planner/graph/tables.h"

#include <math.h>

// Subtracting 0 changes no number, not even the sign of a zero.
vke_status graph_repeat(struct graph *graph, struct label_set labels, int *value)
{
    int zero = 0;
    TRY(graph_constant(graph, graph->values[*value].node.type, 0, &zero));
    TRY(graph_combine(graph, FUNCTION_SUBTRACT, zero, value));
    struct label_set *own = &graph->values[*value].labels;
    return labels_union(graph->arena, *own, labels, own);
}

vke_status graph_read_table(struct graph *graph, enum value_type type, int offset, int64_t last,
                            int *value)
{
    int arguments[NODE_MAX_ARGUMENTS] = {*value, offset};
    TRY(graph_whole(graph, graph->values[offset].node.type, last, &arguments[2]));
    return graph_call(graph, FUNCTION_LOOK_UP, type, arguments, value);
}

vke_status graph_look_up(struct graph *graph, struct label_set places, int cells, int *value)
{
    const int64_t *extents = graph->problem->extents;
    enum value_type type = graph->values[*value].node.type;
    struct label_set others;
    TRY(graph_repeat(graph, places, value));
    struct value *table = &graph->values[*value];
    table->is_table = table->is_stored = true;
    table->onto = places;
    TRY(labels_without(graph->arena, table->labels, places, &others));
    struct step_tensor tensor = {
        type, .table_elements = (int64_t)fmin(labels_size(table->labels, extents), 0x1p62)};

    int64_t count = (int64_t)labels_size(places, extents), stride = tensor.table_elements / count;
    int offset = cells, choice[NODE_MAX_ARGUMENTS] = {cells, *value};
    TRY(graph_combine_whole(graph, FUNCTION_MINIMUM, count - 1, &offset));
    TRY(graph_cast(graph, table_is_narrow(&tensor) ? TYPE_I32 : TYPE_WHOLE, &offset));
    TRY(graph_combine_whole(graph, FUNCTION_MULTIPLY, stride, &offset));
    TRY(graph_read_table(graph, type, offset, (count - 1) * stride, &choice[1]));
    TRY(labels_union(graph->arena, others, graph->values[cells].labels,
                     &graph->values[choice[1]].labels));
    TRY(graph_combine_whole(graph, FUNCTION_LESS, count, &choice[0]));
    TRY(graph_cast(graph, type_real(type), &choice[0]));
    TRY(graph_constant(graph, type, 0, &choice[2]));
    return graph_call(graph, FUNCTION_WHERE, type, choice, value);
}
