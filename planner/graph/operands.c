// Reading operands. A bracket that stays within its axis becomes strides. Other brackets without
// indices make a window, which is strides too but at its borders. The rest is looked up in a table.
// NOLINTBEGIN(misc-no-recursion): the binder bounds how deeply indices nest
#include "planner/graph/tables.h"
#include "runtime/numbers.h"

// A window's copy has a tensor of positions for each bracket.
enum { WINDOW_MAX_BRACKETS = STEP_MAX_TENSORS - 2 };

static enum value_type type_of(const struct graph *graph, int value)
{
    return graph->values[value].node.type;
}

// An index is loaded as two words, which any device can do.
static enum value_type stored_type(const struct problem_tensor *operand)
{
    return operand->is_index && operand->dtype == VKE_I64 ? TYPE_WHOLE
                                                          : type_of_dtype(operand->dtype);
}

static vke_status add_leaf(struct graph *graph, const struct problem_tensor *source,
                           struct step_tensor tensor, int *value)
{
    struct value added = {
        {NODE_OPERAND, tensor.table_elements > 0 ? TYPE_I32 : type_facts[tensor.type].loaded},
        .overlap = source->overlap && source->bracket_count > 0 ? OVERLAP_ANY : source->overlap};
    TRY(graph_place(graph, source->axes, source->axis_count, tensor, &added));
    return graph_add(graph, added, value);
}

static vke_status add_positions(struct graph *graph, int slot, int64_t first, int *value)
{
    const struct problem_tensor *source = &graph->problem->positions[slot];
    struct step_tensor tensor = {TYPE_POSITION, STORAGE_POSITIONS - slot, first,
                                 .travel = {source->least_move, source->greatest_move}};
    return add_leaf(graph, source, tensor, value);
}

vke_status graph_positions(struct graph *graph, int slot, int *value)
{
    int *known = &graph->tensor_values[graph->problem->operand_count + slot];
    if (!*known) {
        TRY(add_positions(graph, slot, 0, value));
        *known = *value + 1;
    }
    *value = *known - 1;
    return VKE_OK;
}

// `*sum` is -1 while there is nothing to add to.
static vke_status add_to(struct graph *graph, int addend, bool is_subtracted, int *sum)
{
    if (*sum >= 0)
        return graph_combine(graph, is_subtracted ? FUNCTION_SUBTRACT : FUNCTION_ADD, addend, sum);
    *sum = addend;
    return is_subtracted ? graph_call(graph, FUNCTION_NEGATE, type_of(graph, addend),
                                      (int[NODE_MAX_ARGUMENTS]){addend}, sum)
                         : VKE_OK;
}

// The sum of i64 values may wrap, but their sum in f32 cannot. Where that is 2^61 or more, the
// position becomes one that is as far beyond any axis, on the same side.
static vke_status keep_from_wrapping(struct graph *graph, int rough, int *position)
{
    int arguments[NODE_MAX_ARGUMENTS] = {rough, 0, *position}, unit = 0;
    TRY(graph_constant(graph, TYPE_F32, 0x1p-61, &unit));
    TRY(graph_combine(graph, FUNCTION_MULTIPLY, unit, &arguments[0]));
    TRY(graph_cast(graph, TYPE_I32, &arguments[0]));
    TRY(graph_cast(graph, TYPE_WHOLE, &arguments[0]));
    arguments[1] = arguments[0];
    TRY(graph_combine_whole(graph, FUNCTION_MULTIPLY, (int64_t)1 << 54, &arguments[1]));
    return graph_call(graph, FUNCTION_WHERE, TYPE_WHOLE, arguments, position);
}

// Under a border that repeats with this period, or 0, the position may be off by whole periods.
static vke_status sum_position(struct graph *graph, const struct bracket *bracket, int64_t period,
                               int *position)
{
    int rough = *position = -1;
    if (bracket->factor_count > 0 || bracket->constant != 0 || bracket->index_count == 0) {
        TRY(add_positions(graph, bracket->positions, bracket->constant, position));
        TRY(graph_cast(graph, TYPE_WHOLE, position));
    }
    for (int index = 0, addend = 0; index < bracket->index_count; index++) {
        struct index_operand source = bracket->indices[index];
        bool may_wrap = graph->problem->operands[source.operand].dtype == VKE_I64 &&
                        !bracket_is_lone_index(bracket);
        TRY(graph_operand(graph, source.operand, TYPE_WHOLE, &addend));
        if (may_wrap && period > 0)
            TRY(graph_combine_whole(graph, FUNCTION_REMAINDER, period, &addend));
        TRY(add_to(graph, addend, source.is_subtracted, position));
        if (may_wrap && period == 0) {
            TRY(graph_cast(graph, TYPE_F32, &addend));
            TRY(add_to(graph, addend, source.is_subtracted, &rough));
        }
    }
    return rough >= 0 ? keep_from_wrapping(graph, rough, position) : VKE_OK;
}

vke_status graph_locate(struct graph *graph, const struct bracket *bracket, int *position,
                        int *is_within)
{
    const struct problem *problem = graph->problem;
    int64_t extent = problem->extents[bracket->label];
    int64_t period = bracket->border == BORDER_WRAP      ? extent
                     : bracket->border == BORDER_REFLECT ? larger(2 * extent - 2, 1)
                                                         : 0;
    // A cast saturates, which leaves a position on its side of a short axis.
    bool is_lone = bracket_is_lone_index(bracket);
    bool is_narrow = bracket_is_narrow(problem, bracket) &&
                     (bracket->index_count == 0 ||
                      (is_lone && (period == 0 ||
                                   problem->operands[bracket->indices->operand].dtype != VKE_I64)));
    if (is_lone && is_narrow)
        TRY(graph_operand(graph, bracket->indices->operand, TYPE_I32, position));
    else
        TRY(sum_position(graph, bracket, period, position));
    if (is_narrow)
        TRY(graph_cast(graph, TYPE_I32, position));
    if (bracket->border == BORDER_FROM_END)
        TRY(graph_combine_whole(graph, FUNCTION_FROM_END, extent, position));
    *is_within = period > 0 || bracket->border == BORDER_CLAMP ? -1 : *position;
    if (*is_within >= 0) {
        TRY(graph_combine_whole(graph, FUNCTION_IS_WITHIN, extent, is_within));
        TRY(graph_cast(graph, TYPE_I32, is_within));
    }
    return graph_combine_whole(graph, border_function(bracket->border), extent, position);
}

static bool becomes_strides(const struct problem *problem, const struct bracket *bracket)
{
    return bracket_stays_within(problem, bracket) &&
           !problem->positions[bracket->positions].is_moved;
}

// A window's copy holds its fill in the operand's own dtype.
static bool is_window(const struct problem *problem, const struct problem_tensor *operand,
                      enum value_type type)
{
    bool is_able = operand->bracket_count <= WINDOW_MAX_BRACKETS, is_needed = false;
    for (int number = 0; number < operand->bracket_count; number++) {
        const struct bracket *bracket = &operand->brackets[number];
        is_able &= bracket->index_count == 0 &&
                   (bracket->border != BORDER_NUMBER || stored_type(operand) == type ||
                    number_fits(bracket->fill, operand->dtype));
        is_needed |= !becomes_strides(problem, bracket);
    }
    return is_able && is_needed;
}

// A window's strides only say how its axes are ordered, and are never 0.
static struct labelled_axis axis_of_factor(struct labelled_axis factor, int64_t stride,
                                           bool of_window)
{
    int64_t size = saturating_product(magnitude(factor.stride), magnitude(stride));
    if (of_window)
        return (struct labelled_axis){factor.label,
                                      factor.stride ? smaller(larger(size, 1), INT32_MAX) : 0};
    return (struct labelled_axis){factor.label, (factor.stride < 0) != (stride < 0) ? -size : size};
}

// The operand with its brackets as strides, where they can be. A table starts at the lowest element
// along the others.
static vke_status add_strided(struct graph *graph, int operand, bool has_window, int *value)
{
    const struct problem *problem = graph->problem;
    const struct problem_tensor *source = &problem->operands[operand];
    struct problem_tensor strided = *source;
    struct step_tensor tensor = {stored_type(source), STORAGE_OPERANDS + operand,
                                 source->misalignment};
    struct labelled_axis *axes = NULL;
    strided.axis_count = 0;
    for (struct labelled_axis const *axis = source->axes; axis < source->axes + source->axis_count;
         axis++) {
        const struct bracket *bracket = problem_bracket_of(source, axis->label);
        if (bracket && !has_window && !becomes_strides(problem, bracket)) {
            int64_t reach =
                saturating_product(magnitude(axis->stride), problem->extents[axis->label] - 1);
            tensor.offset -= axis->stride < 0 ? reach : 0;
            tensor.table_elements =
                larger(tensor.table_elements, 1) + smaller(reach, INT64_MAX / VKE_MAX_RANK / 32);
            continue;
        }
        if (bracket && !has_window)
            tensor.offset += (int64_t)((uint64_t)bracket->constant * (uint64_t)axis->stride);
        for (int index = 0; index < (bracket ? bracket->factor_count : 1); index++) {
            TRY(ARENA_GROW(graph->arena, axes, strided.axis_count));
            axes[strided.axis_count] =
                bracket ? axis_of_factor(bracket->factors[index], axis->stride, has_window) : *axis;
            if (has_window)
                axes[strided.axis_count].stride = magnitude(axes[strided.axis_count].stride);
            strided.axis_count++;
        }
    }
    strided.axes = axes;
    TRY(add_leaf(graph, &strided, tensor, value));
    graph->values[*value].has_window = has_window;
    return VKE_OK;
}

static vke_status fill_outside(struct graph *graph, const struct bracket *bracket, int is_within,
                               int *value)
{
    enum value_type type = type_of(graph, *value);
    int arguments[NODE_MAX_ARGUMENTS] = {is_within, *value};
    TRY(graph_cast(graph, type_real(type), &arguments[0]));
    TRY(graph_number(graph, type, bracket_fill(bracket, type), &arguments[2]));
    return graph_call(graph, FUNCTION_WHERE, type, arguments, value);
}

// Replaces a table by its elements, in the type. Where two borders meet, the later one counts.
static vke_status look_up(struct graph *graph, const struct problem_tensor *source,
                          enum value_type type, int *value)
{
    struct step_tensor table = graph->values[*value].placement.tensor;
    enum value_type offset_type = table_is_narrow(&table) ? TYPE_I32 : TYPE_WHOLE;
    int *is_within = NULL, offset = -1;
    TRY(ARENA_NEW(graph->arena, is_within, source->bracket_count));
    for (const struct labelled_axis *axis = source->axes; axis < source->axes + source->axis_count;
         axis++) {
        const struct bracket *bracket = problem_bracket_of(source, axis->label);
        int position = 0;
        if (!bracket || becomes_strides(graph->problem, bracket))
            continue;
        TRY(graph_locate(graph, bracket, &position, &is_within[bracket - source->brackets]));
        TRY(graph_cast(graph, offset_type, &position));
        if (axis->stride < 0)
            TRY(graph_combine_whole(graph, FUNCTION_SUBTRACT,
                                    graph->problem->extents[axis->label] - 1, &position));
        if (axis->stride != 1)
            TRY(graph_combine_whole(graph, FUNCTION_MULTIPLY, axis->stride, &position));
        TRY(add_to(graph, position, false, &offset));
    }
    TRY(graph_read_table(graph, type_facts[table.type].loaded, offset, table.table_elements - 1,
                         value));
    TRY(graph_cast(graph, type, value));
    for (int number = 0; number < source->bracket_count; number++)
        if (source->brackets[number].border == BORDER_NUMBER &&
            !becomes_strides(graph->problem, &source->brackets[number]))
            TRY(fill_outside(graph, &source->brackets[number], is_within[number], value));
    return VKE_OK;
}

// What is read of an operand that has no elements along a bracket: the last border of a number, as
// any other has failed its check.
static vke_status read_nothing(struct graph *graph, const struct problem_tensor *source, int empty,
                               enum value_type type, int *value)
{
    TRY(graph_number(graph, type, bracket_fill(&source->brackets[empty], type), value));
    for (int number = empty + 1, position = 0, is_within = 0; number < source->bracket_count;
         number++) {
        if (source->brackets[number].border != BORDER_NUMBER)
            continue;
        TRY(graph_locate(graph, &source->brackets[number], &position, &is_within));
        TRY(fill_outside(graph, &source->brackets[number], is_within, value));
    }
    return VKE_OK;
}

// The read of a repeated element lacks labels of its brackets, but its gradient needs them.
static vke_status add_bracket_labels(struct graph *graph, const struct problem_tensor *source,
                                     int *value)
{
    struct label_set labels;
    TRY(problem_read_labels(graph->arena, source, false, &labels));
    TRY(graph_drop_unit_labels(graph, &labels));
    return labels_equal(labels, graph->values[*value].labels) ? VKE_OK
                                                              : graph_repeat(graph, labels, value);
}

vke_status graph_unbracketed(struct graph *graph, int operand, enum value_type type, int *value)
{
    const struct problem_tensor *source = &graph->problem->operands[operand];
    struct step_tensor tensor = {stored_type(source), STORAGE_OPERANDS + operand,
                                 source->misalignment};
    TRY(add_leaf(graph, source, tensor, value));
    return graph_cast(graph, type, value);
}

vke_status graph_operand(struct graph *graph, int operand, enum value_type type, int *value)
{
    const struct problem *problem = graph->problem;
    const struct problem_tensor *source = &problem->operands[operand];
    int *known = &graph->tensor_values[operand];
    // A border's number is one of the type, so another type reads the operand anew.
    if (*known && (source->bracket_count == 0 || type_of(graph, *known - 1) == type)) {
        *value = *known - 1;
        return graph_cast(graph, type, value);
    }
    for (int number = source->bracket_count - 1; number >= 0; number--)
        if (problem->extents[source->brackets[number].label] == 0)
            return read_nothing(graph, source, number, type, value);
    TRY(add_strided(graph, operand, is_window(problem, source, type), value));
    *known = *value + 1;
    TRY(graph->values[*value].placement.tensor.table_elements > 0
            ? look_up(graph, source, type, value)
            : graph_cast(graph, type, value));
    if (source->bracket_count > 0 && problem->gradient_of && !source->is_index)
        TRY(add_bracket_labels(graph, source, value));
    if (source->bracket_count > 0)
        *known = *value + 1;
    graph->values[*known - 1].read_of = operand + 1;
    return VKE_OK;
}
// NOLINTEND(misc-no-recursion)
