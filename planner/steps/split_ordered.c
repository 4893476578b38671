#include "planner/steps/split_ordered.h"

static bool is_row(const struct step_axis *axis)
{
    return !axis->is_folded && axis->place_stride == 0;
}

int64_t lay_out_rows(struct step *step, int tensor, const struct step *like, int64_t stride)
{
    for (int index = 0; index < like->axis_count; index++) {
        if (!is_row(&like->axes[index]))
            continue;
        step->axes[index].strides[tensor] = stride;
        stride = saturating_product(stride, like->axes[index].extent);
    }
    return stride;
}

int64_t lay_out_folded(struct step *step, int tensor, const struct step *like)
{
    int64_t stride = 1;
    for (int index = 0; index < like->axis_count; index++) {
        if (!like->axes[index].is_folded)
            continue;
        step->axes[index].strides[tensor] = stride;
        stride *= like->axes[index].extent;
    }
    return stride;
}

int64_t count_rows(const struct step *step)
{
    return step_size(step, false) / step_places(step);
}

// A part with the step's body, whose finish is the total itself. It is to write a temporary.
static struct step *start_body(const struct step *step, enum step_kind kind,
                               struct step_tensor written, struct step_parts *parts)
{
    struct part *part = parts_next(parts);
    struct step *own = part_start(part, step, kind);
    part_take_formula(part, REGION_BODY, step, &step->body);
    part_take_formula(part, REGION_FINISH, step, &(struct formula){step->finish.nodes, 1});
    own->tensors[0] = written;
    return own;
}

struct part *add_finish_of_temporary(const struct step *step, struct step_tensor read,
                                     struct step_parts *parts)
{
    struct part *part = parts_next(parts);
    part_start(part, step, step->kind);
    part_take_tensor(part, 0, step, 0);
    part_read(part, REGION_BODY, read);
    part_take_formula(part, REGION_FINISH, step, &step->finish);
    return part;
}

// Leaves `length` of an axis, and adds a kept one of `count` such pieces.
static struct step_axis *add_pieces(struct step *step, int axis, int64_t length, int64_t count)
{
    struct step_axis *pieces = &step->axes[step->axis_count++];
    *pieces = (struct step_axis){count};
    for (int tensor = 0; tensor < step->tensor_count; tensor++)
        pieces->strides[tensor] = length * step->axes[axis].strides[tensor];
    step->axes[axis].extent = length;
    return pieces;
}

void share_in_turns(struct step *step, int axis, struct sharers blocks, struct sharers turns)
{
    int64_t length = step->axes[axis].extent / (blocks.count * turns.count);
    add_pieces(step, axis, length * turns.count, blocks.count)->strides[0] = blocks.result_stride;
    add_pieces(step, axis, 1, turns.count)->strides[0] = turns.result_stride;
    step->axes[axis].extent = length;
    for (int tensor = 1; tensor < step->tensor_count; tensor++)
        step->axes[axis].strides[tensor] *= turns.count;
}

void split_scan(const struct step *step, int64_t length, bool are_blocks_near,
                struct step_parts *parts)
{
    int axis = step->axis_count - 1;
    int64_t extent = step->axes[axis].extent, whole = extent / length,
            count = divide_up(extent, length), rows = count_rows(step);
    int64_t row_stride = are_blocks_near ? count : 1, block_stride = are_blocks_near ? 1 : rows;
    struct step_tensor totals =
        parts_add_temporary(parts, step->finish.nodes->type, saturating_product(rows, count));

    // A last block that is short has no total: the scan reads one, but gives what comes before it.
    struct step *fold = start_body(step, STEP_FOLD, totals, parts);
    lay_out_rows(fold, 0, step, row_stride);
    add_pieces(fold, axis, length, whole)->strides[0] = block_stride;

    struct part *part = parts_next(parts);
    struct step *scan = part_start(part, step, STEP_SCAN);
    scan->is_exclusive = true;
    scan->tensors[0] = totals;
    part_read(part, REGION_BODY, totals);
    part_add_region(part, REGION_FINISH, (struct formula){step->finish.nodes, 1});
    scan->axes[axis].extent = count;
    for (int tensor = 0; tensor < scan->tensor_count; tensor++) {
        lay_out_rows(scan, tensor, step, row_stride);
        scan->axes[axis].strides[tensor] = block_stride;
    }

    part = parts_next(parts);
    struct step *blocks = part_copy(part, step);
    int slot = part_join_total(part, totals);
    for (int index = 0; index < step->axis_count; index++)
        blocks->axes[index].strides[slot] = 0;
    lay_out_rows(blocks, slot, step, row_stride);
    if (count > whole) {
        struct step *rest = part_copy(parts_next(parts), blocks);
        step_narrow(rest, axis, whole * length, extent % length);
        rest->tensors[slot].offset += whole * block_stride;
    }
    add_pieces(blocks, axis, length, whole)->strides[slot] = block_stride;
}

void split_selection(const struct step *step, int64_t blocks, int64_t turns,
                     struct step_parts *parts)
{
    int axis = step->axis_count - 1;
    int64_t extent = step->axes[axis].extent, whole = blocks * turns, length = extent / whole;
    int64_t count = whole + (extent % whole != 0), row = count * step_places(step);
    struct step_tensor kept = parts_add_temporary(parts, step->finish.nodes->type,
                                                  saturating_product(count_rows(step), row));
    struct step *pieces = start_body(step, STEP_SORT, kept, parts);
    lay_out_rows(pieces, 0, step, row);
    for (int index = 0; index < step->axis_count; index++)
        pieces->axes[index].strides[0] += count * step->axes[index].place_stride;
    if (count > whole) {
        struct step *rest = part_copy(parts_next(parts), pieces);
        step_narrow(rest, axis, whole * length, extent % whole);
        rest->tensors[0].offset += whole;
    }
    share_in_turns(pieces, axis, (struct sharers){blocks, turns}, (struct sharers){turns, 1});

    struct step *all = &add_finish_of_temporary(step, kept, parts)->step;
    lay_out_rows(all, 1, step, row);
    all->axes[axis].extent = row;
    all->axes[axis].strides[1] = 1;
}

struct step_tensor add_radix_sort(enum reduction_id fold, int64_t rows, int64_t length,
                                  struct digits digits, struct step_parts *parts)
{
    struct temporary first = parts->temporaries[0];
    struct part *part = parts_next(parts);
    struct step_axis axes[] = {{length, {1, 1}, true}, {rows, {length, length}}};
    struct step *sort = part_copy(part, &(struct step){STEP_DIGITS, .fold = fold, .digits = digits,
                                                       .result_count = 1, .tensor_count = 1,
                                                       .axis_count = COUNT_OF(axes), .axes = axes});
    sort->tensors[0] = parts_add_temporary(parts, first.type, first.elements);
    part_read(part, REGION_FINISH, (struct step_tensor){first.type, .temporary = 1});
    return sort->tensors[divide_up(digits.bits, digits.width) % 2 == 0];
}

// Leaves out the step's axes of places, or else the folded ones.
static struct step *start_map(struct part *part, const struct step *step, bool keeps_places)
{
    struct step *map = part_start(part, step, STEP_MAP);
    for (int index = 0; index < step->axis_count; index++)
        if (keeps_places ? step->axes[index].is_folded : step->axes[index].place_stride != 0)
            map->axes[index].extent = 1;
    return map;
}

struct step *add_finishing(const struct step *step, struct step_parts *parts)
{
    struct part *part = parts_next(parts);
    struct step *map = start_map(part, step, true);
    part_take_tensor(part, 0, step, 0);
    part_take_formula(part, REGION_FINISH, step, &step->finish);
    return map;
}

void split_sort(const struct step *step, struct digits digits, struct step_parts *parts)
{
    int64_t length = step_size(step, true), rows = count_rows(step);
    struct part *part = parts_next(parts);
    struct step *map = start_map(part, step, false);
    part_take_formula(part, REGION_FINISH, step, &step->body);
    map->tensors[0] =
        parts_add_temporary(parts, step->finish.nodes->type, saturating_product(rows, length));
    lay_out_rows(map, 0, step, lay_out_folded(map, 0, step));

    struct step_tensor sorted = add_radix_sort(step->fold, rows, length, digits, parts);
    map = add_finishing(step, parts);
    int slot = map->tensor_count++;
    map->tensors[slot] = sorted;
    *map->finish.nodes = (struct node){NODE_OPERAND, sorted.type, .slot = slot};
    for (int index = 0; index < step->axis_count; index++)
        map->axes[index].strides[slot] = step->axes[index].place_stride;
    lay_out_rows(map, slot, step, length);
}

// Its kernel finds the elements of its tensors by itself, and so has their sizes.
static struct step *add_pass(const struct step *step, enum step_kind kind, struct step_parts *parts)
{
    struct step *pass = part_copy(parts_next(parts), step);
    pass->kind = kind;
    for (int tensor = 0; tensor < pass->tensor_count; tensor++)
        pass->tensors[tensor].panel_elements = step_size(step, false) * step_size(step, true);
    return pass;
}

void split_digits(const struct step *step, struct step_parts *parts)
{
    struct digits digits = step->digits;
    if (digits.bits > digits.width) {
        part_copy(parts_next(parts), step)->digits.bits = digits.width;
        struct step *rest = part_copy(parts_next(parts), step);
        rest->digits.first += digits.width;
        rest->digits.bits -= digits.width;
        rest->tensors[0] = step->tensors[1];
        rest->tensors[1] = step->tensors[0];
        return;
    }
    int64_t rows = step_size(step, false), row = divide_up(step_size(step, true), digits.chunk)
                                                 << digits.bits;
    struct step_tensor counts = parts_add_temporary(parts, TYPE_I32, rows * row), sized = counts;
    sized.panel_elements = rows * row;
    struct step *counting = add_pass(step, STEP_COUNT, parts);
    counting->tensors[0] = sized;
    *counting->finish.nodes = (struct node){NODE_CONSTANT, TYPE_I32};

    struct part *part = parts_next(parts);
    struct step_axis axes[] = {{row, {1, 1}, true}, {rows, {row, row}}};
    part_copy(part, &(struct step){STEP_SCAN, .fold = REDUCTION_CUMSUM, .is_exclusive = true,
                                   .result_count = 1, .tensor_count = 1, .tensors = {counts},
                                   .axis_count = COUNT_OF(axes), .axes = axes});
    part_read(part, REGION_BODY, counts);
    part_add_region(part, REGION_FINISH, (struct formula){&(struct node){NODE_TOTAL, TYPE_I32}, 1});

    struct step *placing = add_pass(step, STEP_PLACE, parts);
    placing->tensors[placing->tensor_count++] = sized;
}
