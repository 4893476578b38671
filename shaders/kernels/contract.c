#include "shaders/kernels/contract.h"

static int group_of(const struct step_axis *axis)
{
    if (axis->is_folded)
        return DEPTH;
    if ((axis->strides[LEFT] == 0) == (axis->strides[RIGHT] == 0))
        return BATCH;
    return axis->strides[LEFT] == 0 ? COLUMNS : ROWS;
}

bool reads_two_operands(const struct step *step, const struct formula *body)
{
    return formula_tensors(body) == (1U << LEFT | 1U << RIGHT) &&
           tensor_is_strided(&step->tensors[LEFT]) && tensor_is_strided(&step->tensors[RIGHT]);
}

void exchange_operands(struct part *copy, const struct step *step, struct formula *body)
{
    for (int tensor = LEFT; tensor <= RIGHT; tensor++)
        part_take_tensor(copy, tensor, step, LEFT + RIGHT - tensor);
    for (struct node *node = body->nodes; node <= formula_root(body); node++)
        if (node->kind == NODE_OPERAND)
            node->slot = LEFT + RIGHT - node->slot;
}

bool is_contraction(const struct step *step)
{
    if (!reads_two_operands(step, &step->body))
        return false;
    unsigned groups = 0;
    for (int index = 0; index < step->axis_count; index++)
        groups |= 1U << group_of(&step->axes[index]);
    return (groups | 1U << BATCH) == (1U << CONTRACTION_GROUPS) - 1;
}

struct step *contraction_copy(struct part *part, const struct step *step, bool exchanges)
{
    struct step *copy = part_copy(part, step);
    if (exchanges)
        exchange_operands(part, step, &copy->body);
    for (int index = 0; index < copy->axis_count; index++)
        copy->axes[index].group = group_of(&copy->axes[index]);
    return copy;
}

void contraction_set_tiles(struct launch *launch, int64_t row_tiles, int64_t column_tiles,
                           int64_t band)
{
    launch->keeps_many_totals = true;
    launch->numbers[0] = (uint32_t)row_tiles;
    launch->numbers[1] = (uint32_t)column_tiles;
    launch->numbers[2] = (uint32_t)smaller(larger(band, 1), row_tiles);
    launch->workgroups = group_size(&launch->groups[BATCH]) * row_tiles * column_tiles;
}
