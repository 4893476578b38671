#include "planner/steps/layout.h"

#include "planner/steps/tails.h"
#include "runtime/numbers.h"
#include "shaders/launch.h"

uint64_t find_slow_batches(const struct step *step)
{
    enum { LEAST_SIDE = 8 };
    if (step->kind != STEP_FOLD || step->axis_count > STEP_MAX_AXES || step->tensor_count < 3 ||
        step_folded_tensors(step) != (1U << 1 | 1U << 2))
        return 0;
    uint64_t batches = 0;
    double sides[2] = {1, 1};
    for (int index = 0; index < step->axis_count; index++) {
        const struct step_axis *axis = &step->axes[index];
        bool is_batch = axis->strides[1] != 0 && axis->strides[2] != 0;
        if (axis->is_folded)
            continue;
        if (is_batch && (magnitude(axis->strides[1]) == 1 || magnitude(axis->strides[2]) == 1))
            return 0;
        batches |= (uint64_t)is_batch << index;
        sides[axis->strides[2] != 0] *= is_batch ? 1 : (double)axis->extent;
    }
    return sides[0] >= LEAST_SIDE && sides[1] >= LEAST_SIDE ? batches : 0;
}

// Whether the step looks up rows that run along one axis, and other rows along the other.
static bool runs_within_table_rows(const struct step *step, int axis, int other)
{
    for (int tensor = 1; tensor < step->tensor_count; tensor++) {
        int64_t stride = magnitude(step->axes[axis].strides[tensor]);
        if (stride != 0 && stride < step->tensors[tensor].table_elements &&
            step->axes[other].strides[tensor] == 0 &&
            find_scattered_tables(step, &step->axes[other]) >> tensor & 1)
            return true;
    }
    return false;
}

// Whether one kept axis should run faster than another in a new tensor: as it does in the first
// input that has both, or else either, taking the inputs from the last. That keeps a map's order,
// and gives a product its right operand's axes as columns, whatever it is scaled by afterwards.
static bool writer_prefers(const struct step *step, uint64_t slow_axes, int axis, int other)
{
    if ((slow_axes >> axis & 1) != (slow_axes >> other & 1))
        return slow_axes >> other & 1;
    bool is_within_rows = runs_within_table_rows(step, axis, other);
    if (is_within_rows != runs_within_table_rows(step, other, axis))
        return is_within_rows;
    for (int tensor = step->tensor_count - 1; tensor > 0; tensor--)
        if (step->axes[axis].strides[tensor] != 0 && step->axes[other].strides[tensor] != 0)
            return axis_is_faster(&step->axes[axis], &step->axes[other], tensor);
    const unsigned rounds[] = {step_folded_tensors(step), ~0U};
    for (int round = 0; round < COUNT_OF(rounds); round++)
        for (int tensor = step->tensor_count - 1; tensor > 0; tensor--)
            if (rounds[round] >> tensor & 1 && tensor_has_memory(&step->tensors[tensor]) &&
                (step->axes[axis].strides[tensor] != 0 || step->axes[other].strides[tensor] != 0))
                return step->axes[axis].strides[tensor] != 0;
    return false;
}

// An input of a step that has its place already, or null.
// NOLINTNEXTLINE(misc-no-recursion): bounded by STEP_MAX_NODES
static const struct value *find_placed_input(const struct graph *graph, const struct node *node)
{
    const struct value *found = NULL;
    for (int place = 0; !found && place < node->argument_count; place++) {
        const struct value *argument = &graph->values[node->arguments[place]];
        if (value_is_leaf(argument))
            found = argument->placement.strides ? argument : NULL;
        else if (place == 0 || node->arguments[place] != node->arguments[place - 1])
            found = find_placed_input(graph, &argument->node);
    }
    return found;
}

// For a fold whose other input has no place yet: whether it is of two values that both have the
// label.
static bool both_factors_have(const struct graph *graph, const struct node *fold, int label)
{
    const struct node *joint = &graph->values[fold->arguments[0]].node;
    return joint->argument_count == 2 && joint->arguments[0] != joint->arguments[1] &&
           labels_contain(graph->values[joint->arguments[0]].labels, label) &&
           labels_contain(graph->values[joint->arguments[1]].labels, label);
}

// `order` lists the axes from the fastest. The block is at that end if the fastest axis is in it,
// and else at the other, but for the reader's batches, whose products then each have their elements
// together.
static void gather_folded(const struct graph *graph, const struct value *value, int rank,
                          int *order)
{
    const struct node *fold = &graph->values[value->reader_fold].node;
    const struct value *partner = find_placed_input(graph, fold);
    const int *labels = value->labels.labels;
    int64_t keys[STEP_MAX_AXES];
    bool block_leads = labels_contain(fold->folded, labels[order[0]]);
    bool is_past_block = false;
    for (int place = 0; place < rank; place++) {
        int axis = order[place];
        int64_t stride = partner ? magnitude(value_stride(partner, labels[axis])) : 0;
        bool is_folded = labels_contain(fold->folded, labels[axis]);
        is_past_block |= is_folded;
        bool is_batch = partner ? stride != 0 : both_factors_have(graph, fold, labels[axis]);
        bool is_slower = block_leads || (is_past_block && is_batch);
        keys[axis] = is_folded ? stride : is_slower ? INT64_MAX : -1;
    }
    order_sort_by(keys, rank, order);
}

// The labels that are looked up become the slowest, in their own order.
static void order_table(const struct value *table, int rank, int *order)
{
    int count = 0;
    for (int place = 0; place < rank; place++)
        if (!labels_contain(table->onto, table->labels.labels[order[place]]))
            order[count++] = order[place];
    for (int index = table->onto.count - 1; index >= 0; index--)
        order[count++] = labels_find(table->labels, table->onto.labels[index]);
}

int64_t layout_dense(const struct step *step, int rank, const struct graph *graph,
                     const struct value *value, int64_t *strides)
{
    // A tensor of more axes is only ever described, and is row-major.
    bool is_ordered = rank <= STEP_MAX_AXES;
    int order[STEP_MAX_AXES];
    uint64_t slow_axes = find_slow_batches(step);
    for (int axis = 0; is_ordered && axis < rank; axis++) {
        int place = axis;
        for (; place > 0 && writer_prefers(step, slow_axes, axis, order[place - 1]); place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
    if (is_ordered && value && tails_apply(graph, value))
        tails_order(graph, step, value,
                    find_placed_input(graph, &graph->values[value->narrowest_reader].node), order);
    else if (is_ordered && rank > 1 && value && value->reader_fold)
        gather_folded(graph, value, rank, order);
    if (is_ordered && value && value->is_table)
        order_table(value, rank, order);
    int64_t size = 1;
    for (int place = 0; place < rank; place++) {
        int axis = is_ordered ? order[place] : rank - 1 - place;
        strides[axis] = size;
        size = saturating_product(size, step->axes[axis].extent);
    }
    return size;
}
