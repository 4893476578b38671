#include "shaders/parts.h"

#include <string.h>

struct formula *part_add_region(struct part *part, enum region region, struct formula formula)
{
    struct formula *own = &part->step.regions[region];
    *own = (struct formula){part->nodes + part->node_count, formula.count};
    for (int index = 0; index < formula.count; index++)
        part->nodes[part->node_count++] = formula.nodes[index];
    return own;
}

struct step *part_copy(struct part *part, const struct step *step)
{
    part->step = *step;
    part->step.axes = memcpy(part->axes, step->axes, (size_t)step->axis_count * sizeof *step->axes);
    part->repeats = part->node_count = 0;
    for (enum region region = 0; region < REGION_COUNT; region++)
        part_add_region(part, region, step->regions[region]);
    return &part->step;
}

struct step *part_start(struct part *part, const struct step *whole, enum step_kind kind)
{
    part->step = (struct step){kind,
                               .fold = kind == STEP_MAP ? REDUCTION_SUM : whole->fold,
                               .result_count = 1,
                               .tensor_count = 1,
                               .axis_count = whole->axis_count,
                               .axes = part->axes};
    part->repeats = part->node_count = 0;
    memset(part->pass_slots, 0, sizeof part->pass_slots);
    for (int index = 0; index < whole->axis_count; index++) {
        const struct step_axis *axis = &whole->axes[index];
        part->axes[index] =
            (struct step_axis){axis->extent, {0}, axis->is_folded && kind != STEP_MAP, axis->group};
        part->axes[index].place_stride = step_has_order(&part->step) ? axis->place_stride : 0;
    }
    return &part->step;
}

void part_take_tensor(struct part *part, int slot, const struct step *whole, int tensor)
{
    part->step.tensors[slot] = whole->tensors[tensor];
    for (int index = 0; index < part->step.axis_count; index++)
        part->axes[index].strides[slot] = whole->axes[index].strides[tensor];
    const struct step_axis *depths = whole->depths + whole->inner_count - part->step.inner_count;
    for (int inner = 0; inner < part->step.inner_count; inner++)
        part->step.depths[inner].strides[slot] = depths[inner].strides[tensor];
}

void part_take_formula(struct part *part, enum region region, const struct step *whole,
                       const struct formula *formula)
{
    struct formula *own = part_add_region(part, region, *formula);
    int own_slots[STEP_MAX_TENSORS] = {0};
    int *slots =
        region_is_pass(region, part->step.kind == STEP_NESTED) ? part->pass_slots : own_slots;
    for (struct node *node = own->nodes; node < own->nodes + own->count; node++) {
        if (node->kind != NODE_OPERAND)
            continue;
        if (slots[node->slot] == 0)
            part_take_tensor(part, slots[node->slot] = part->step.tensor_count++, whole,
                             node->slot);
        node->slot = slots[node->slot];
    }
}

void part_take_inner(struct part *part, const struct step *whole, int first)
{
    struct step *step = &part->step;
    step->inner_count = whole->inner_count - first;
    step->weighs_by_softmax = whole->weighs_by_softmax && step->inner_count > 0;
    for (int inner = 0; inner < step->inner_count; inner++) {
        step->inner_folds[inner] = whole->inner_folds[first + inner];
        step->depths[inner].extent = whole->depths[first + inner].extent;
    }
    for (int region = 0; region < 2 * step->inner_count; region++)
        part_take_formula(part, region, whole, &whole->regions[2 * first + region]);
}

struct step *part_start_unfinished(struct part *part, const struct step *whole)
{
    struct step *fold = part_start(part, whole, whole->kind);
    part_take_inner(part, whole, 0);
    part_take_formula(part, REGION_BODY, whole, &whole->body);
    part_take_formula(part, REGION_FINISH, whole, &(struct formula){whole->finish.nodes, 1});
    return fold;
}

void part_read(struct part *part, enum region region, struct step_tensor tensor)
{
    struct node node = {NODE_OPERAND, type_facts[tensor.type].loaded,
                        .slot = part->step.tensor_count++};
    part->step.tensors[node.slot] = tensor;
    part_add_region(part, region, (struct formula){&node, 1});
}

int part_add_tensor(struct part *part, struct step_tensor tensor)
{
    part->step.tensors[part->step.tensor_count] = tensor;
    return part->step.tensor_count++;
}

// Leaves `count` nodes to be set after the finish's total. The last of them takes its place.
static struct node *open_finish(struct part *part, int count)
{
    struct node *nodes = part->step.finish.nodes;
    for (int index = part->step.finish.count - 1; index > 0; index--) {
        nodes[index + count] = nodes[index];
        for (int place = 0; place < nodes[index].argument_count; place++)
            nodes[index + count].arguments[place] += count;
    }
    part->step.finish.count += count;
    part->node_count += count;
    return nodes;
}

void part_convert_total(struct part *part, enum value_type type, enum function_id function)
{
    struct node *nodes = open_finish(part, 1);
    nodes[1] = (struct node){NODE_FUNCTION, nodes->type, function, .argument_count = 1};
    nodes->type = type;
}

int part_apply_to_total(struct part *part, enum function_id function, struct step_tensor tensor)
{
    struct node *nodes = open_finish(part, JOINING_NODES);
    int slot = part_add_tensor(part, tensor);
    nodes[1] = (struct node){NODE_OPERAND, nodes->type, .slot = slot};
    nodes[2] = (struct node){NODE_FUNCTION, nodes->type, function, .argument_count = 2,
                             .arguments = {0, 1}};
    return slot;
}

int part_join_total(struct part *part, struct step_tensor tensor)
{
    return part_apply_to_total(part, reductions[part->step.fold].combine, tensor);
}

struct step_tensor parts_add_temporary(struct step_parts *parts, enum value_type type,
                                       int64_t elements)
{
    parts->temporaries[parts->temporary_count++] = (struct temporary){type, elements};
    return (struct step_tensor){type, .temporary = parts->temporary_count};
}
