#include "shaders/kernels/nested_blocks.h"

// Copies the step, with the operand of the inner fold that is the same throughout a row on the
// left.
static struct step *copy_in_order(struct part *part, const struct step *step)
{
    unsigned fixed = nested_fixed_tensors(step) & (1U << LEFT | 1U << RIGHT);
    if (step->inner_count != 1 || !reads_two_operands(step, &step->inner[0].body) ||
        __builtin_popcount(fixed) != 1)
        return NULL;
    struct step *copy = part_copy(part, step);
    if (fixed == 1U << RIGHT)
        exchange_operands(part, step, &copy->inner[0].body);
    for (struct step_axis *axis = copy->axes; axis < copy->axes + copy->axis_count; axis++)
        axis->group = axis->is_folded                    ? COLUMNS
                      : nested_axis_is_width(copy, axis) ? WIDTH
                      : axis->strides[RIGHT] == 0        ? ROWS
                                                         : BATCH;
    axes_sort(copy->axes, copy->axis_count,
              (const int[]){[ROWS] = LEFT,
                            [COLUMNS] = RIGHT,
                            [WIDTH] = step_largest_tensor(copy, formula_tensors(&copy->body))});
    return copy;
}

struct launch *nested_block_launch_add(struct arrangement *arrangement, const struct step *step,
                                       const struct capabilities *capabilities,
                                       const char *template_name)
{
    const struct step *own = copy_in_order(parts_next(&arrangement->parts), step);
    if (!own)
        return NULL;
    struct launch *launch = arrangement_add(arrangement, own, capabilities, template_name);
    launch_add_named_groups(launch, WIDTH + 1);
    launch->groups[DEPTH].axes[launch->groups[DEPTH].rank++] = own->depths[0];
    for (int group = BATCH; group <= WIDTH; group++)
        group_close(&launch->groups[group]);
    return launch;
}
