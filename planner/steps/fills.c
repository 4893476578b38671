// NOLINTBEGIN(misc-no-recursion): bounded by FILL_DEPTH
#include "planner/steps/fills.h"

#include "planner/steps/bounds.h"
#include "planner/steps/split.h"

#include <math.h>

static bool is_softmax(const struct step *step)
{
    if (step->kind != STEP_BROADCAST || step->inner_count > 0 || step->finish.count > 1)
        return false;
    const struct node *share = formula_root(&step->broadcast);
    return share->function == FUNCTION_SCALED_SHARE &&
           step->broadcast.nodes[share->arguments[0]].kind == NODE_TOTAL;
}

static const struct formula *last_region(const struct step *step)
{
    return step->kind == STEP_BROADCAST ? &step->broadcast : &step->finish;
}

// The axis of a temporary's writer that a stride in it stands for.
static const struct step_axis *axis_written(const struct step *writer, int64_t stride)
{
    for (const struct step_axis *axis = writer->axes; axis < writer->axes + writer->axis_count;
         axis++)
        if (stride != 0 && axis->strides[0] == stride)
            return axis;
    return NULL;
}

static bool has_mask_along(const struct step *step, int tensor, const struct step_axis *axis,
                           int depth)
{
    const struct step *writer = step->tensors[tensor].writer;
    if (!writer || depth == 0)
        return tensor_has_known_positions(&step->tensors[tensor]) && axis->strides[tensor] != 0;
    const struct step_axis *written = axis_written(writer, axis->strides[tensor]);
    unsigned inputs = formula_tensors(last_region(writer));
    bool has_mask = false;
    for (int input = 1; written && input < writer->tensor_count; input++)
        has_mask |= inputs >> input & 1 && has_mask_along(writer, input, written, depth - 1);
    return has_mask;
}

bool tensor_has_mask_along(const struct step *step, int tensor, const struct step_axis *axis)
{
    return has_mask_along(step, tensor, axis, FILL_DEPTH);
}

bool step_may_fill(const struct step *step)
{
    unsigned inputs = formula_tensors(last_region(step));
    bool has_mask = false;
    for (int input = 1; !step_has_order(step) && input < step->tensor_count; input++)
        has_mask |= inputs >> input & 1 && (step->tensors[input].writer ||
                                            tensor_has_known_positions(&step->tensors[input]));
    return has_mask;
}

// Copies the tensor's writer, with only the block that the reader reaches. A temporary is dense.
static struct step *narrow_writer(const struct step *reader, int tensor, struct part *room)
{
    struct step *writer = part_copy(room, reader->tensors[tensor].writer);
    int64_t offset = reader->tensors[tensor].offset - reader->tensors[tensor].origin;
    for (int index = 0; index < writer->axis_count; index++) {
        int64_t stride = writer->axes[index].strides[0], extent = writer->axes[index].extent;
        int64_t reached = 1;
        for (int own = 0; own < reader->axis_count + reader->inner_count; own++)
            if (step_axis_at(reader, own)->strides[tensor] == stride)
                reached = step_axis_at(reader, own)->extent;
        if (stride > 0 && extent > 1)
            step_narrow(writer, index, offset / stride % extent, reached);
    }
    return writer;
}

static bool is_truth_or_integer(const struct formula *region, const struct node *node)
{
    while (node->function == FUNCTION_CAST && type_is_real(node->type))
        node = &region->nodes[node->arguments[0]];
    return node->type == TYPE_I32 || function_gives_truth(node->function);
}

// A zero has a sign, which bounds do not keep, so that has to be a constant of the formula, or one
// that cannot be negative, unless nothing minds.
static bool find_constant(const struct step *step, int index, struct number *number)
{
    const struct formula *region = last_region(step);
    struct bounds bounds[STEP_MAX_NODES];
    bound_region(step, region, (struct bounds[STEP_MAX_INNER]){0}, bounds);
    const struct node *node = &region->nodes[index];
    while (node->function == FUNCTION_WHERE && bounds_choice(bounds[node->arguments[0]]))
        node = &region->nodes[node->arguments[bounds_choice(bounds[node->arguments[0]])]];
    *number = node->kind == NODE_CONSTANT ? node->number
                                          : number_in_type(bounds[index].low + 0.0, node->type);
    return node->kind == NODE_CONSTANT ||
           (bounds_are_one_value(bounds[index]) &&
            (bounds[index].low != 0 || is_truth_or_integer(region, node) || step->hides_zero_sign));
}

static bool replace_tensor(struct step *step, int tensor, struct number number)
{
    bool is_replaced = false;
    for (struct formula *region = step->regions; region < step->regions + REGION_COUNT; region++) {
        for (int index = 0; index < region->count; index++) {
            struct node *node = &region->nodes[index];
            if (node->kind != NODE_OPERAND || node->slot != tensor)
                continue;
            *node = (struct node){NODE_CONSTANT, node->type, .number = number};
            is_replaced = true;
        }
    }
    return is_replaced;
}

static bool is_factor(const struct step *step, int tensor)
{
    const struct node *product = step_folds(step) ? formula_root(&step->body) : NULL;
    bool is = false;
    for (int place = 0; product && place < product->argument_count; place++)
        is |= step->body.nodes[product->arguments[place]].kind == NODE_OPERAND &&
              step->body.nodes[product->arguments[place]].slot == tensor;
    return is && fold_sums_products(step->fold, &step->body);
}

// The weights of scores of -inf are 0, unless their whole row is NaN. So one stands for all in its
// row, and a sum along that row may take it for 0, as the rest of the sum is NaN if it is not.
static bool take_hidden_weights(struct step *step, int tensor, const struct step_axis *end)
{
    bool has_changed = false;
    for (struct step_axis *axis = step->axes; axis < step->axes + step->axis_count; axis++) {
        const struct step_axis *written =
            axis_written(step->tensors[tensor].writer, axis->strides[tensor]);
        if (!written || !written->is_folded)
            continue;
        if (axis == end && is_factor(step, tensor))
            return replace_tensor(step, tensor, (struct number){0, 0, true});
        axis->strides[tensor] = 0;
        has_changed = true;
    }
    return has_changed;
}

static bool take_fills(struct step *step, const struct step_axis *end, struct part *room, int depth)
{
    bool has_changed = false;
    for (int tensor = step->result_count; depth > 0 && tensor < step->tensor_count; tensor++) {
        if (!step->tensors[tensor].writer)
            continue;
        struct step *writer = narrow_writer(step, tensor, room);
        const struct formula *region = last_region(writer);
        struct number number;
        take_fills(writer, NULL, room + 1, depth - 1);
        if (find_constant(writer, region->count - 1, &number))
            has_changed |= replace_tensor(step, tensor, number);
        else if (is_softmax(writer) &&
                 find_constant(writer, formula_root(region)->arguments[1], &number) &&
                 number.real == -INFINITY)
            has_changed |= take_hidden_weights(step, tensor, end);
    }
    return has_changed;
}

bool step_take_fills(struct step *step, const struct step_axis *end, struct part room[FILL_DEPTH])
{
    return take_fills(step, end, room, FILL_DEPTH);
}

// NOLINTEND(misc-no-recursion)
