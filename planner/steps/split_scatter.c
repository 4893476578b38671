// A scatter by way of sorting its cells, and the parts that all ways of scattering have.
#include "planner/steps/split_scatter.h"

static struct node empty_total(const struct step *step, enum value_type type)
{
    return (struct node){NODE_CONSTANT, type,
                         .number = number_in_type(reductions[step->fold].when_empty, type)};
}

void add_empty_cells(const struct step *step, struct step_parts *parts)
{
    *add_finishing(step, parts)->finish.nodes = empty_total(step, step->finish.nodes->type);
}

struct step_tensor add_neutral_temporary(const struct step *step, enum value_type type,
                                         int64_t elements, struct step_parts *parts)
{
    struct part *part = parts_next(parts);
    struct step *map = part_start(part, step, STEP_MAP);
    struct node empty = empty_total(step, type);
    map->tensors[0] = parts_add_temporary(parts, type, elements);
    map->axis_count = 1;
    map->axes[0] = (struct step_axis){elements, {1}};
    part_add_region(part, REGION_FINISH, (struct formula){&empty, 1});
    return map->tensors[0];
}

// Has a map of the folded elements give each one's cell as the position of what it comes to so far.
static void rank_by_cell(struct part *part, const struct step *step)
{
    struct formula *finish = &part->step.finish;
    int value = finish->count - 1, slot = part->step.tensor_count++;
    part_take_tensor(part, slot, step, step->tensor_count - SCATTER_LISTED_CELLS);
    const struct node ranking[] = {{NODE_OPERAND, TYPE_I32, .slot = slot},
                                   {NODE_FUNCTION, TYPE_POSITION, FUNCTION_CAST,
                                    .argument_count = 1, .arguments = {value + 1}},
                                   {NODE_FUNCTION, type_ranked(finish->nodes[value].type),
                                    FUNCTION_RANK, .argument_count = 2,
                                    .arguments = {value, value + 2}}};
    for (int index = 0; index < COUNT_OF(ranking); index++)
        finish->nodes[finish->count++] = ranking[index];
    part->node_count += COUNT_OF(ranking);
}

// A scatter that has the step's rows, cells and finish, and whose body reads so many elements of a
// temporary, in the order of their `cells`.
static struct part *add_presorted(const struct step *step, struct step_tensor elements,
                                  struct step_tensor cells, int64_t count, struct step_parts *parts)
{
    struct part *part = add_finish_of_temporary(step, elements, parts);
    struct step *scatter = &part->step;
    int64_t rows = lay_out_rows(scatter, 1, step, 1);
    while (scatter->axis_count > 0 && scatter->axes[scatter->axis_count - 1].is_folded)
        scatter->axis_count--;
    struct step_axis *folded = &scatter->axes[scatter->axis_count++];
    *folded = (struct step_axis){count, {0, rows}, true};
    folded->strides[part_add_tensor(part, cells)] = 1;
    scatter->is_presorted = true;
    return part;
}

// Has a map add to each cell, input 1, the first of its row, input 2. What is dropped has the cell
// after the last of its row, and gets that after the last of all.
static void number_cells_through(struct part *part, int64_t in_row, int64_t in_all)
{
    enum { CELL, ROW_START, FIRST, THROUGH, IN_ROW, IS_KEPT, IN_ALL };
    struct node nodes[] = {
        [CELL] = {NODE_OPERAND, TYPE_I32, .slot = 1},
        [ROW_START] = {NODE_OPERAND, TYPE_POSITION, .slot = 2},
        [FIRST] = {NODE_FUNCTION, TYPE_I32, FUNCTION_CAST, .argument_count = 1,
                   .arguments = {ROW_START}},
        [THROUGH] = {NODE_FUNCTION, TYPE_I32, FUNCTION_ADD, .argument_count = 2,
                     .arguments = {CELL, FIRST}},
        [IN_ROW] = {NODE_CONSTANT, TYPE_I32, .number = number_in_type((double)in_row, TYPE_I32)},
        [IS_KEPT] = {NODE_FUNCTION, TYPE_I32, FUNCTION_LESS, .argument_count = 2,
                     .arguments = {CELL, IN_ROW}},
        [IN_ALL] = {NODE_CONSTANT, TYPE_I32, .number = number_in_type((double)in_all, TYPE_I32)},
        {NODE_FUNCTION, TYPE_I32, FUNCTION_WHERE, .argument_count = 3,
         .arguments = {IS_KEPT, THROUGH, IN_ALL}}};
    part_add_region(part, REGION_FINISH, (struct formula){nodes, COUNT_OF(nodes)});
}

int find_own_rows(const struct step *step)
{
    int found = -1;
    for (int index = 0; index < step->axis_count; index++)
        if (!step->axes[index].is_folded &&
            step->axes[index].strides[step->tensor_count - SCATTER_LISTED_CELLS] != 0)
            found = index;
    return found;
}

bool split_rows_of_cells(const struct step *step, struct step_parts *parts)
{
    int cells = step->tensor_count - SCATTER_LISTED_CELLS;
    if (find_own_rows(step) < 0)
        return false;
    struct part *part = parts_next(parts);
    struct step *map = part_start(part, step, STEP_MAP), *all = part_copy(parts_next(parts), step);
    part_take_tensor(part, map->tensor_count++, step, cells);
    int starts = part_add_tensor(part, (struct step_tensor){TYPE_POSITION, STORAGE_OWN_POSITIONS});
    unsigned folded = formula_tensors(&step->body) | 1U << cells;
    int64_t places = step_places(step), length = 1;
    for (int index = step->axis_count - 1; index >= 0; index--) {
        struct step_axis *axis = &all->axes[index];
        if (!axis->is_folded && axis->strides[cells] == 0) {
            map->axes[index].extent = 1;
            continue;
        }
        map->axes[index].strides[0] = axis->strides[cells] = length;
        length *= axis->extent;
        if (axis->is_folded)
            continue;
        struct step_axis *twin = &all->axes[all->axis_count++];
        *twin = (struct step_axis){axis->extent, .is_folded = true};
        for (int tensor = 0; tensor < step->tensor_count; tensor++) {
            twin->strides[tensor] = folded >> tensor & 1 ? axis->strides[tensor] : 0;
            axis->strides[tensor] -= twin->strides[tensor];
        }
        map->axes[index].strides[starts] = axis->place_stride = places;
        places *= axis->extent;
    }
    number_cells_through(part, step_places(step), places);
    map->tensors[0] = all->tensors[cells] = parts_add_temporary(parts, TYPE_I32, length);
    return true;
}

// Where an element is a single word, it is sorted along with its cell in the place of its number,
// and need not be fetched from afar.
void split_scatter(const struct step *step, struct digits digits, struct step_parts *parts)
{
    enum value_type type = step->finish.nodes->type;
    bool carries = count_rows(step) == 1 && (type == TYPE_F32 || type == TYPE_I32);
    struct part *part = parts_next(parts);
    struct step *map = part_start(part, step, STEP_MAP);
    if (carries) {
        part_take_formula(part, REGION_FINISH, step, &step->body);
    } else {
        struct node numbering[] = {{NODE_OPERAND, TYPE_POSITION, .slot = 1},
                                   {NODE_FUNCTION, TYPE_I32, FUNCTION_CAST, .argument_count = 1}};
        part_add_tensor(part, (struct step_tensor){TYPE_POSITION, STORAGE_OWN_POSITIONS});
        part_add_region(part, REGION_FINISH, (struct formula){numbering, COUNT_OF(numbering)});
        lay_out_folded(map, 1, step);
    }
    rank_by_cell(part, step);
    for (int index = 0; index < step->axis_count; index++)
        if (!step->axes[index].is_folded)
            map->axes[index].extent = 1;
    int64_t length = lay_out_folded(map, 0, step);
    map->tensors[0] = parts_add_temporary(parts, formula_root(&map->finish)->type, length);
    digits.is_by_position = true;
    struct step_tensor sorted = add_radix_sort(REDUCTION_ARGSORT, 1, length, digits, parts);

    add_empty_cells(step, parts);
    if (carries) {
        struct node taking[] = {{NODE_OPERAND, sorted.type, .slot = 1},
                                {NODE_FUNCTION, type, FUNCTION_VALUE_OF, .argument_count = 1}};
        part_add_region(add_presorted(step, sorted, sorted, length, parts), REGION_BODY,
                        (struct formula){taking, COUNT_OF(taking)});
        return;
    }
    struct step *scatter = part_copy(parts_next(parts), step);
    scatter->tensors[step->tensor_count - SCATTER_LISTED_CELLS] = sorted;
    lay_out_folded(scatter, step->tensor_count - SCATTER_LISTED_CELLS, step);
}

void split_segments(const struct step *step, struct step_parts *parts)
{
    int64_t tiles = divide_up(step_size(step, true), SCATTER_TILE), rows = count_rows(step);
    struct step_tensor cells = parts_add_temporary(parts, TYPE_RANKED_I32, 2 * tiles),
                       totals = parts_add_temporary(parts, step->finish.nodes->type,
                                                    saturating_product(2 * tiles, rows));
    struct part *part = parts_next(parts);
    struct step *own = part_copy(part, step);
    for (int handed = 0; handed < parts->temporary_count; handed++) {
        int slot = part_add_tensor(part, handed == 0 ? cells : totals);
        own->tensors[slot].panel_elements = parts->temporaries[handed].elements;
        for (int index = 0; index < step->axis_count; index++)
            own->axes[index].strides[slot] = 0;
    }
    lay_out_rows(own, own->tensor_count - SCATTER_HANDED_TOTALS, step, 1);
    if (tiles > 1)
        add_presorted(step, totals, cells, 2 * tiles, parts);
}
