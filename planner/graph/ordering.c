// Scans, sorts and scatters: folds that give a total for each of several places.
#include "planner/graph/ordering.h"

// Where the elements of a scatter go: the value of their cells, and any brackets that it is made
// of.
struct destination {
    int cells, bracket_count;
    const struct bracket *brackets;
};

static vke_status fold_onto(struct graph *graph, enum reduction_id reduction,
                            struct label_set folded, struct label_set onto, int positions,
                            struct destination destination, int *value)
{
    const struct reduction *row = &reductions[reduction];
    enum value_type type =
        reduction_gives_positions(row) ? TYPE_POSITION : graph->values[*value].node.type;
    TRY(graph_fold(graph, reduction, folded, positions, value));
    struct value *fold = &graph->values[*value];
    fold->order = row->order == ORDER_NONE ? ORDER_SCATTER : row->order;
    fold->onto = onto;
    fold->bracket_count = destination.bracket_count;
    fold->brackets = destination.brackets;
    if (fold->order == ORDER_SCATTER) {
        struct label_set rows; // that have cells of their own
        fold->node.arguments[fold->node.argument_count++] = destination.cells;
        TRY(labels_without(graph->arena, graph->values[destination.cells].labels, folded, &rows));
        TRY(labels_union(graph->arena, fold->labels, rows, &fold->labels));
    }
    TRY(labels_union(graph->arena, fold->labels, onto, &fold->labels));
    return row->leave
               ? graph_call(graph, row->leave, type, (int[NODE_MAX_ARGUMENTS]){*value}, value)
               : VKE_OK;
}

// With a single place a scan is its element, and a sort a maximum.
vke_status graph_order(struct graph *graph, enum reduction_id reduction, int folded, int onto,
                       int positions, int *value)
{
    int *labels = NULL;
    TRY(ARENA_COPY(graph->arena, labels, ((int[]){folded, onto}), 2));
    struct label_set along = {labels, graph->problem->extents[folded] > 1};
    if (graph->problem->extents[onto] > 1)
        return fold_onto(graph, reduction, along, (struct label_set){labels + 1, 1}, positions,
                         (struct destination){0}, value);
    return graph_reduce(
        graph, reduction_gives_positions(&reductions[reduction]) ? REDUCTION_ARGMAX : REDUCTION_MAX,
        along, positions, value);
}

vke_status graph_own_positions(struct graph *graph, int label, int *value)
{
    struct value added = {{NODE_OPERAND, TYPE_POSITION}};
    TRY(graph_place(graph, &(struct labelled_axis){label, 1}, 1,
                    (struct step_tensor){TYPE_POSITION, STORAGE_OWN_POSITIONS}, &added));
    return graph_add(graph, added, value);
}

// `places` are all the labels of the cells, those of extent 1 too.
static vke_status find_cells(struct graph *graph, const struct problem_tensor *tensor,
                             struct label_set places, int *cells)
{
    enum { MAX_CELLS = 1 << 30 };
    double count = labels_size(places, graph->problem->extents);
    if (count > MAX_CELLS)
        return fail(VKE_ERROR_LIMIT, "a scatter to %.15g cells is beyond the limit of 2^30", count);
    int arguments[NODE_MAX_ARGUMENTS] = {-1, -1};
    for (int index = 0; index < places.count; index++) {
        int label = places.labels[index], position = 0, is_within = -1;
        TRY(graph_locate(graph, problem_bracket_of(tensor, label), &position, &is_within));
        TRY(graph_cast(graph, TYPE_I32, &position));
        if (index > 0) {
            TRY(graph_combine_whole(graph, FUNCTION_MULTIPLY, graph->problem->extents[label],
                                    &arguments[1]));
            TRY(graph_combine(graph, FUNCTION_ADD, arguments[1], &position));
        }
        arguments[1] = position;
        if (is_within >= 0 && arguments[0] >= 0)
            TRY(graph_combine(graph, FUNCTION_MULTIPLY, is_within, &arguments[0]));
        else if (is_within >= 0)
            arguments[0] = is_within;
    }
    *cells = arguments[1];
    if (arguments[0] >= 0) {
        TRY(graph_constant(graph, TYPE_I32, count, &arguments[2]));
        TRY(graph_call(graph, FUNCTION_WHERE, TYPE_I32, arguments, cells));
    }
    graph->values[*cells].is_stored = true;
    return VKE_OK;
}

vke_status graph_scatter(struct graph *graph, enum reduction_id reduction,
                         const struct problem_tensor *tensor, int *value)
{
    struct label_set folded = {0};
    for (int number = 0; number < tensor->bracket_count; number++)
        TRY(labels_union(graph->arena, folded, tensor->brackets[number].labels, &folded));
    int *labels = NULL, *kept = NULL, count = 0, kept_count = 0;
    struct destination destination = {0, tensor->bracket_count, tensor->brackets};
    TRY(ARENA_NEW(graph->arena, labels, tensor->axis_count));
    TRY(ARENA_NEW(graph->arena, kept, tensor->axis_count));
    for (const struct labelled_axis *axis = tensor->axes; axis < tensor->axes + tensor->axis_count;
         axis++)
        if (problem_bracket_of(tensor, axis->label))
            labels[count++] = axis->label;
        else if (axis_varies(*axis))
            kept[kept_count++] = axis->label;
    TRY(labels_without(graph->arena, folded, labels_from(kept, kept_count), &folded));
    struct label_set onto = labels_from(labels, count);
    TRY(find_cells(graph, tensor, onto, &destination.cells));
    TRY(graph_drop_unit_labels(graph, &folded));
    TRY(graph_drop_unit_labels(graph, &onto));
    if (reduction != REDUCTION_MEAN)
        return fold_onto(graph, reduction, folded, onto, 0, destination, value);
    TRY(graph_constant(graph, TYPE_I32, 1, &count));
    TRY(fold_onto(graph, REDUCTION_SUM, folded, onto, 0, destination, &count));
    TRY(fold_onto(graph, REDUCTION_SUM, folded, onto, 0, destination, value));
    TRY(graph_cast(graph, graph->values[*value].node.type, &count));
    return graph_combine(graph, FUNCTION_DIVIDE, count, value);
}

vke_status graph_scatter_like(struct graph *graph, enum reduction_id reduction,
                              const struct value *like, int *value)
{
    return fold_onto(
        graph, reduction, like->node.folded, like->onto, 0,
        (struct destination){like->node.arguments[1], like->bracket_count, like->brackets}, value);
}

vke_status graph_scatter_along(struct graph *graph, struct label_set folded, struct label_set onto,
                               int position, int *value)
{
    TRY(graph_cast(graph, TYPE_I32, &position));
    graph->values[position].is_stored = true;
    return fold_onto(graph, REDUCTION_SUM, folded, onto, 0, (struct destination){position}, value);
}
