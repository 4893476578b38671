// A reduction as a plain fold, with the functions that lead into its state and out of it.
#include "planner/graph/building.h"

static enum value_type state_of(enum reduction_form form, enum value_type type)
{
    switch (form) {
    case FORM_RANKED:
        return type_ranked(type);
    case FORM_SCALED:
    case FORM_NORMALISED:
        return type_scaled(type);
    case FORM_SQUARED:
        return type == TYPE_F64 ? TYPE_SQUARES_F64 : TYPE_SQUARES_F32;
    case FORM_CENTRED:
        return type == TYPE_F64 ? TYPE_MOMENTS_F64 : TYPE_MOMENTS_F32;
    default:
        return type;
    }
}

static enum value_type reduced_type(const struct graph *graph, const struct reduction *row,
                                    int element)
{
    enum value_type type = graph->values[element].node.type;
    return row->makes_real ? type_real(type) : type;
}

vke_status graph_fold(struct graph *graph, enum reduction_id reduction, struct label_set folded,
                      int positions, int *value)
{
    const struct reduction *row = &reductions[reduction];
    enum value_type state = state_of(row->form, reduced_type(graph, row, *value));
    if (row->enter)
        TRY(graph_call(graph, row->enter, state, (int[NODE_MAX_ARGUMENTS]){*value, positions},
                       value));
    struct node fold = {.kind = NODE_REDUCTION,
                        .type = state,
                        .reduction = reduction,
                        .argument_count = 1,
                        .arguments = {*value},
                        .folded = folded};
    TRY(graph_add(graph, (struct value){.node = fold}, value));
    return row->settle
               ? graph_call(graph, row->settle, state, (int[NODE_MAX_ARGUMENTS]){*value}, value)
               : VKE_OK;
}

static vke_status fold_and_leave(struct graph *graph, enum reduction_id reduction,
                                 struct label_set folded, int positions, int *value)
{
    const struct reduction *row = &reductions[reduction];
    int element = *value;
    enum value_type type =
        row->form == FORM_RANKED ? TYPE_POSITION : reduced_type(graph, row, element);
    TRY(graph_fold(graph, reduction, folded, positions, value));
    return row->leave ? graph_call(graph, row->leave, type,
                                   (int[NODE_MAX_ARGUMENTS]){*value, element}, value)
                      : VKE_OK;
}

// The variances of the two parts add up, and so the deviations make a hypotenuse.
static vke_status spread_in_parts(struct graph *graph, enum reduction_id reduction,
                                  struct label_set folded, int *value)
{
    enum value_type type = graph->values[*value].node.type, real = type_real(type);
    int whole[NODE_MAX_ARGUMENTS] = {*value}, parts[NODE_MAX_ARGUMENTS] = {0};
    for (int part = 0; part < 2; part++) {
        TRY(graph_call(graph, part == 0 ? FUNCTION_REAL : FUNCTION_IMAG, real, whole,
                       &parts[part]));
        TRY(fold_and_leave(graph, reduction, folded, 0, &parts[part]));
    }
    if (reduction == REDUCTION_VAR)
        return graph_call(graph, FUNCTION_ADD, real, parts, value);
    TRY(graph_call(graph, FUNCTION_PAIR, type, parts, whole));
    return graph_call(graph, FUNCTION_ABS, real, whole, value);
}

vke_status graph_reduce(struct graph *graph, enum reduction_id reduction, struct label_set folded,
                        int positions, int *value)
{
    const struct reduction *row = &reductions[reduction];
    if (folded.count == 0 && !row->changes_lone_element)
        return VKE_OK;
    if (row->form == FORM_CENTRED && type_is_complex(graph->values[*value].node.type))
        return spread_in_parts(graph, reduction, folded, value);
    return fold_and_leave(graph, reduction, folded, positions, value);
}

vke_status graph_plain_norm(struct graph *graph, struct label_set folded, int *value)
{
    TRY(graph_combine(graph, FUNCTION_MULTIPLY, *value, value));
    TRY(graph_reduce(graph, REDUCTION_SUM, folded, 0, value));
    return graph_call(graph, FUNCTION_SQRT, graph->values[*value].node.type,
                      (int[NODE_MAX_ARGUMENTS]){*value}, value);
}
