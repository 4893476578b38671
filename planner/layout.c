// The order of an intermediate's axes in memory. It starts from what suits the step that writes it.
// The labels that its reader folds are then gathered into one block, ordered as in the reader's
// other input, so that they merge into a single axis there.
#include "planner/schedule.h"
#include "runtime/numbers.h"

// Whether one kept axis should run faster than another in a new tensor: as it does in the first
// input that has either, taking the inputs from the last. That keeps a map's order, and gives a
// product its right operand's axes as columns.
static bool writer_prefers(const struct step *step, int axis, int other)
{
    for (int tensor = step->tensor_count - 1; tensor > 0; tensor--)
        if (step->axes[axis].strides[tensor] != 0 && step->axes[other].strides[tensor] != 0)
            return axis_is_faster(&step->axes[axis], &step->axes[other], tensor);
    for (int tensor = step->tensor_count - 1; tensor > 0; tensor--)
        if (step->axes[axis].strides[tensor] != 0 || step->axes[other].strides[tensor] != 0)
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

// `order` lists the axes from the fastest. The block is at that end if the fastest axis is in it.
static void gather_folded(const struct graph *graph, const struct value *value, int *order)
{
    const struct node *fold = &graph->values[value->reader_fold].node;
    const struct value *partner = find_placed_input(graph, fold);
    const int *labels = value->labels.labels;
    int64_t keys[STEP_MAX_AXES];
    bool block_leads = labels_contain(fold->folded, labels[order[0]]);
    for (int index = 0; index < value->labels.count; index++) {
        int axis = order[index], place = index;
        if (labels_contain(fold->folded, labels[axis]))
            keys[axis] = partner ? magnitude(value_stride(partner, labels[axis])) : 0;
        else
            keys[axis] = block_leads ? INT64_MAX : -1;
        for (; place > 0 && keys[axis] < keys[order[place - 1]]; place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
}

int64_t layout_output(const struct graph *graph, const struct value *value, const struct step *step,
                      int64_t *strides)
{
    int order[STEP_MAX_AXES], count = value->labels.count;
    for (int axis = 0; axis < count; axis++) {
        int place = axis;
        for (; place > 0 && writer_prefers(step, axis, order[place - 1]); place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
    if (value->reader_fold && count > 1)
        gather_folded(graph, value, order);
    int64_t size = 1;
    for (int place = 0; place < count; place++) {
        strides[order[place]] = size;
        size = saturating_product(size, step->axes[order[place]].extent);
    }
    return size;
}
