#include "shaders/kernels/lavapipe/pack.h"

enum {
    // Copied by one workgroup, where the operand runs along the depth and where it runs across.
    PACK_LONG_DEPTH = 256,
    PACK_SHORT_DEPTH = 32,
};

// The groups of pack.comp.
enum { PACK_BATCH, PACK_LINES, PACK_DEPTH, PACK_GROUPS };

// Gives the axes of a group consecutive strides in one tensor, and returns the stride after them.
static int64_t lay_out(struct step *step, int group, int tensor, int64_t stride)
{
    for (struct step_axis *axis = step->axes; axis < step->axes + step->axis_count; axis++) {
        if (axis->group == group) {
            axis->strides[tensor] = stride;
            stride *= axis->extent;
        }
    }
    return stride;
}

void pack_operand(struct step_parts *parts, struct part *part, struct step *contraction, int tensor,
                  int width)
{
    int lines = tensor == LEFT ? ROWS : COLUMNS;
    struct step *pack = part_start(part, contraction, STEP_PACK);
    part_read(part, REGION_FINISH, contraction->tensors[tensor]);
    part_take_tensor(part, 1, contraction, tensor);

    // A line's place in its panel, and its panel's place, follow from its number and not its axes.
    int64_t panel_count = divide_up(lay_out(contraction, lines, tensor, 1), width);
    lay_out(contraction, lines, tensor, 0);
    int64_t elements = lay_out(contraction, BATCH, tensor,
                               panel_count * lay_out(contraction, DEPTH, tensor, width));
    contraction->tensors[tensor] = parts_add_temporary(parts, pack->finish.nodes[0].type, elements);
    contraction->tensors[tensor].panel_elements = elements;
    part_take_tensor(part, 0, contraction, tensor);

    pack->axis_count = 0;
    for (int index = 0; index < contraction->axis_count; index++) {
        struct step_axis axis = pack->axes[index];
        if (axis.group == ROWS + COLUMNS - lines)
            continue;
        axis.group = axis.group == BATCH   ? PACK_BATCH
                     : axis.group == DEPTH ? PACK_DEPTH
                                           : PACK_LINES;
        pack->axes[pack->axis_count++] = axis;
    }
}

void arrange_pack(const struct step *step, const struct capabilities *capabilities,
                  struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    struct launch *pack = arrangement_add(arrangement, step, capabilities, "lavapipe/pack.comp");
    pack->lanes = pack->run = 1;
    pack->early_tensors = 1U << 1;
    launch_add_named_groups(pack, PACK_GROUPS);
    struct group *batch = &pack->groups[PACK_BATCH], *lines = &pack->groups[PACK_LINES],
                 *depth = &pack->groups[PACK_DEPTH];
    int width = (int)depth->axes[0].strides[0];
    for (int group = 0; group < pack->group_count; group++)
        group_close(&pack->groups[group]);
    const struct group *along = axis_is_faster(depth->axes, lines->axes, 1) ? depth : lines;
    depth->width = along == depth ? PACK_LONG_DEPTH : PACK_SHORT_DEPTH;
    launch_define(pack, "WIDTH", width);
    launch_define(pack, "TOGETHER", width % pack->threads == 0 ? 2 : pack->threads);
    pack->numbers[0] = (uint32_t)group_size(depth);

    // Neighbouring workgroups read neighbouring elements.
    struct group *order = launch_add_group(pack);
    order->axes[along == depth] = (struct step_axis){divide_up(group_size(lines), width), {1}};
    order->axes[along != depth] = (struct step_axis){group_pieces(depth), {0, 1}};
    order->axes[2] = (struct step_axis){group_size(batch), {0, 0, 1}};
    order->rank = order->padded_rank = 3;
    order->is_virtual = true;
    pack->workgroups = group_size(order);
    double element = access_cost(pack, rates, along, 1U << 1) + rates->store;
    launch_set_cost(pack, capabilities, (double)step->tensors[0].panel_elements * element, 0);
}
