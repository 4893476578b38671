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
        if (node->kind == NODE_OPERAND && node->slot <= RIGHT)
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

// Bits: the tensors that move along a folded axis.
static unsigned deep_tensors(const struct step *step)
{
    unsigned tensors = 0;
    for (const struct step_axis *axis = step->axes; axis < step->axes + step->axis_count; axis++)
        for (int tensor = 1; axis->is_folded && tensor < step->tensor_count; tensor++)
            tensors |= (unsigned)(axis->strides[tensor] != 0) << tensor;
    return tensors;
}

const struct step *as_contraction_with_held(struct part *room, const struct step *step)
{
    enum { LEAST_SIDE = 4 }; // below which the kernels for rows do better
    unsigned deep = deep_tensors(step), held = formula_tensors(&step->body) & ~deep;
    if (held == 0 || __builtin_popcount(deep) != 2)
        return is_contraction(step) ? step : NULL;
    struct step *copy = part_copy(room, step);
    int slots[STEP_MAX_TENSORS] = {0}, next_deep = LEFT, next_other = RIGHT + 1;
    for (int tensor = 1; tensor < step->tensor_count; tensor++) {
        if ((deep | held) >> tensor & 1 && !tensor_is_strided(&step->tensors[tensor]))
            return NULL;
        slots[tensor] = deep >> tensor & 1 ? next_deep++ : next_other++;
        part_take_tensor(room, slots[tensor], step, tensor);
    }
    for (struct node *node = room->nodes; node < room->nodes + room->node_count; node++)
        if (node->kind == NODE_OPERAND)
            node->slot = slots[node->slot];
    int64_t sizes[CONTRACTION_GROUPS] = {1, 1, 1, 1};
    for (const struct step_axis *axis = copy->axes; axis < copy->axes + copy->axis_count; axis++)
        sizes[group_of(axis)] *= axis->extent;
    return smaller(sizes[ROWS], sizes[COLUMNS]) >= LEAST_SIDE ? copy : NULL;
}

void launch_hold_others(struct launch *launch)
{
    launch->early_tensors = 1U << LEFT | 1U << RIGHT;
    launch_define(launch, "HOLDS_LATE", launch_held_count(launch) > 0);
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
