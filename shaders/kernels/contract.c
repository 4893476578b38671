#include "shaders/kernels/contract.h"

#include <string.h>

static int group_of(const struct step_axis *axis)
{
    if (axis->is_folded)
        return DEPTH;
    if ((axis->strides[LEFT] == 0) == (axis->strides[RIGHT] == 0))
        return BATCH;
    return axis->strides[LEFT] == 0 ? COLUMNS : ROWS;
}

bool is_contraction(const struct step *step)
{
    if (formula_body_tensors(&step->formula) != (1U << LEFT | 1U << RIGHT) ||
        step->tensors[LEFT].storage == STORAGE_POSITIONS ||
        step->tensors[RIGHT].storage == STORAGE_POSITIONS)
        return false;
    unsigned groups = 0;
    for (int index = 0; index < step->axis_count; index++)
        groups |= 1U << group_of(&step->axes[index]);
    return (groups | 1U << BATCH) == (1U << LAUNCH_MAX_GROUPS) - 1;
}

void contraction_exchange(const struct step *step, struct node *nodes, struct step *exchanged)
{
    *exchanged = *step;
    exchanged->formula.nodes =
        memcpy(nodes, step->formula.nodes, (size_t)step->formula.count * sizeof *nodes);
    for (int index = 0; index < step->formula.count; index++)
        if (nodes[index].kind == NODE_OPERAND && nodes[index].slot <= RIGHT)
            nodes[index].slot = LEFT + RIGHT - nodes[index].slot;
    for (int tensor = LEFT; tensor <= RIGHT; tensor++) {
        exchanged->tensors[tensor] = step->tensors[LEFT + RIGHT - tensor];
        for (int index = 0; index < step->axis_count; index++)
            exchanged->axes[index].strides[tensor] =
                step->axes[index].strides[LEFT + RIGHT - tensor];
    }
}

void contraction_add_groups(struct launch *launch, const struct step *step, const int by[4])
{
    for (int group = BATCH; group <= DEPTH; group++)
        launch_add_group(launch);
    for (int index = 0; index < step->axis_count; index++) {
        int group = group_of(&step->axes[index]);
        group_insert(&launch->groups[group], &step->axes[index], by[group]);
    }
}

void contraction_set_tiles(struct launch *launch, int64_t row_tiles, int64_t column_tiles,
                           int64_t band)
{
    launch->numbers[0] = (uint32_t)row_tiles;
    launch->numbers[1] = (uint32_t)column_tiles;
    launch->numbers[2] = (uint32_t)smaller(larger(band, 1), row_tiles);
    launch->workgroups = group_size(&launch->groups[BATCH]) * row_tiles * column_tiles;
}
