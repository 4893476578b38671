#include "shaders/kernels/pack.h"

enum {
    // Copied by one workgroup, where the operand runs along the depth and where it runs across.
    PACK_LONG_DEPTH = 256,
    PACK_SHORT_DEPTH = 32,
};

// Gives the axes of a group consecutive strides in one tensor, and returns the stride after them.
static int64_t lay_out(struct group *group, int tensor, int64_t stride)
{
    for (int index = 0; index < group->rank; index++) {
        group->axes[index].strides[tensor] = stride;
        stride *= group->axes[index].extent;
    }
    return stride;
}

// Adds the group to a packing launch, in which the operand is tensor 1 and its copy tensor 0.
static struct group *copy_group(struct launch *pack, const struct group *from, int tensor)
{
    struct group *group = launch_add_group(pack);
    for (; group->rank < from->rank; group->rank++)
        group->axes[group->rank] = (struct step_axis){from->axes[group->rank].extent,
                                                      {0, from->axes[group->rank].strides[tensor]}};
    return group;
}

void pack_operand(struct arrangement *arrangement, const struct capabilities *capabilities,
                  struct launch *contraction, int tensor, int width)
{
    const struct rates *rates = rates_of(capabilities);
    struct group *outer = &contraction->groups[tensor == LEFT ? ROWS : COLUMNS];
    struct step_tensor source = contraction->tensors[tensor];
    struct step_tensor panels = {type_facts[source.type].loaded, STORAGE_PANELS - (tensor - LEFT),
                                 0};
    struct node *load = &arrangement->pack_nodes[tensor - LEFT];
    *load = (struct node){.kind = NODE_OPERAND, .type = panels.type, .slot = 1};
    struct step copy;
    copy.formula = (struct formula){load, 1};
    copy.tensor_count = 2;
    copy.tensors[0] = panels;
    copy.tensors[1] = source;

    struct launch *pack = arrangement_add(arrangement, &copy, capabilities, "pack.comp");
    pack->lanes = pack->run = 1;
    pack->early_tensors = 1U << 1;
    struct group *batch = copy_group(pack, &contraction->groups[BATCH], tensor);
    struct group *lines = copy_group(pack, outer, tensor);
    struct group *depth = copy_group(pack, &contraction->groups[DEPTH], tensor);
    int64_t panel_count = divide_up(group_size(outer), width);
    int64_t elements = lay_out(batch, 0, panel_count * lay_out(depth, 0, width));
    for (int group = 0; group < pack->group_count; group++)
        group_close(&pack->groups[group]);
    const struct group *along = axis_is_faster(depth->axes, lines->axes, 1) ? depth : lines;
    depth->width = along == depth ? PACK_LONG_DEPTH : PACK_SHORT_DEPTH;
    launch_define(pack, "WIDTH", width);
    launch_define(pack, "TOGETHER", width % pack->threads == 0 ? 2 : pack->threads);
    pack->numbers[0] = (uint32_t)group_size(depth);
    pack->panel_elements[0] = elements;

    // Neighbouring workgroups read neighbouring elements.
    struct group *order = launch_add_group(pack);
    order->axes[along == depth] = (struct step_axis){panel_count, {1}};
    order->axes[along != depth] = (struct step_axis){group_pieces(depth), {0, 1}};
    order->axes[2] = (struct step_axis){group_size(batch), {0, 0, 1}};
    order->rank = order->padded_rank = 3;
    order->is_virtual = true;
    pack->workgroups = group_size(order);
    double element = access_cost(pack, rates, along, 1U << 1) + rates->store;
    launch_set_cost(pack, capabilities, (double)elements * element, 0);

    contraction->tensors[tensor] = panels;
    contraction->panel_elements[tensor] = elements;
    lay_out(outer, tensor, 0);
    lay_out(&contraction->groups[BATCH], tensor,
            panel_count * lay_out(&contraction->groups[DEPTH], tensor, width));
}
