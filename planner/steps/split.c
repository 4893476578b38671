#include "planner/steps/split.h"

#include "planner/steps/layout.h"
#include "runtime/numbers.h"

int64_t split_granule(int64_t length)
{
    // The largest tile's side, but at most an eighth of the length, so that pieces stay nearly
    // equal.
    enum { MAX_GRANULE = 128, GRANULES_PER_PIECE = 8 };
    int64_t granule = 1;
    while (granule < MAX_GRANULE && granule * GRANULES_PER_PIECE <= length)
        granule *= 2;
    return granule;
}

void step_narrow(struct step *step, int axis, int64_t first, int64_t extent)
{
    for (int tensor = 0; tensor < step->tensor_count; tensor++)
        step->tensors[tensor].offset += first * step->axes[axis].strides[tensor];
    step->axes[axis].extent = extent;
}

void step_reverse(struct step *step, int axis)
{
    struct step_axis *own = &step->axes[axis];
    for (int tensor = 0; tensor < step->tensor_count; tensor++) {
        // Strides saturate in tensors that only a plan describes.
        uint64_t last = (uint64_t)own->strides[tensor] * (uint64_t)(own->extent - 1);
        step->tensors[tensor].offset = (int64_t)((uint64_t)step->tensors[tensor].offset + last);
        own->strides[tensor] = -own->strides[tensor];
    }
}

int64_t split_length(int64_t extent, int64_t count)
{
    return round_up(divide_up(extent, count), split_granule(extent / count));
}

// Makes the last of the parts one piece of an axis. The results of the pieces of a folded one lie
// `folded_apart`.
static void repeat_piece(struct step_parts *parts, int axis, int64_t length, int64_t folded_apart)
{
    struct part *piece = &parts->each[parts->count - 1];
    int64_t extent = piece->axes[axis].extent, count = extent / length;
    if (extent % length != 0) {
        struct step *rest = part_copy(parts_next(parts), &piece->step);
        step_narrow(rest, axis, count * length, extent % length);
        rest->tensors[0].offset += count * folded_apart;
    }
    piece->axes[axis].extent = length;
    piece->repeats = count - 1;
    for (int tensor = 0; tensor < STEP_MAX_TENSORS; tensor++)
        piece->shifts[tensor] = length * piece->axes[axis].strides[tensor];
    piece->shifts[0] += folded_apart;
}

void split_kept(const struct step *step, int axis, int64_t length, struct step_parts *parts)
{
    part_copy(parts_next(parts), step);
    repeat_piece(parts, axis, length, 0);
}

void lay_out_kept(struct step *step, int tensor, const struct step *like)
{
    int64_t stride = 1;
    for (int index = 0; index < like->axis_count; index++) {
        step->axes[index].strides[tensor] = like->axes[index].is_folded ? 0 : stride;
        stride *= like->axes[index].is_folded ? 1 : like->axes[index].extent;
    }
}

void drop_repeats(struct step *step)
{
    for (struct step_axis *axis = step->axes; axis < step->axes + step->axis_count; axis++)
        if (!axis->is_folded && axis->strides[0] == 0)
            axis->extent = 1;
}

void keep_pieces(struct fold_pieces pieces, int64_t count, int64_t piece_stride,
                 struct step_parts *parts)
{
    struct step *whole = &parts->each[parts->count - 1].step;
    struct step_axis *axis = &whole->axes[pieces.axis];
    int64_t left_over = axis->extent - count * pieces.length;
    if (left_over > 0) {
        struct step *rest = part_copy(parts_next(parts), whole);
        step_narrow(rest, pieces.axis, count * pieces.length, left_over);
        rest->tensors[0].offset += count * piece_stride;
    }
    struct step_axis *added = &whole->axes[whole->axis_count++];
    *added = (struct step_axis){count, {piece_stride}};
    for (int tensor = whole->result_count; tensor < whole->tensor_count; tensor++) {
        added->strides[tensor] = axis->strides[tensor] * (pieces.interleave ? 1 : pieces.length);
        axis->strides[tensor] *= pieces.interleave ? count : 1;
    }
    axis->extent = pieces.length;
}

// As keep_pieces(), of as many as the axis holds, and with all slower axes kept too.
static void keep_pieces_and_slower_axes(struct fold_pieces pieces, struct step_parts *parts)
{
    struct step *whole = &parts->each[parts->count - 1].step;
    struct step_axis *axis = &whole->axes[pieces.axis];
    int64_t piece_stride = step_size(whole, false),
            stride = piece_stride * divide_up(axis->extent, pieces.length);
    for (struct step_axis *slower = axis + 1; slower < whole->axes + whole->axis_count; slower++) {
        slower->is_folded = false;
        slower->strides[0] = stride;
        stride *= slower->extent;
    }
    keep_pieces(pieces, axis->extent / pieces.length, piece_stride, parts);
}

struct step *add_partial_fold(const struct step *step, int64_t partials, struct step_parts *parts)
{
    struct step *fold = part_start_unfinished(parts_next(parts), step);
    fold->tensors[0] = parts_add_temporary(parts, step->finish.nodes->type, partials);
    // Too many to count are too many to store, and the parts are then not used.
    fold->partial_bytes = step->partial_bytes +
                          smaller(partials, INT32_MAX) * type_facts[fold->tensors[0].type].bytes;
    return fold;
}

struct step *add_combining_fold(const struct step *step, struct step_tensor partials,
                                struct step_parts *parts)
{
    struct part *part = parts_next(parts);
    struct step *combining = part_start(part, step, STEP_FOLD);
    part_take_tensor(part, 0, step, 0);
    part_read(part, REGION_BODY, partials);
    part_take_formula(part, REGION_FINISH, step, &step->finish);
    return combining;
}

void add_rest_of_fold(const struct step *step, struct step *fold, struct step_parts *parts)
{
    struct step *combining = add_combining_fold(step, fold->tensors[0], parts);
    lay_out_kept(fold, 0, fold);
    lay_out_kept(combining, 1, fold);
    for (int index = 0; index < step->axis_count; index++)
        if (fold->axes[index].is_folded)
            combining->axes[index].extent = 1;
}

void split_fold(const struct step *step, struct fold_pieces pieces, struct step_parts *parts)
{
    int64_t kept = step_size(step, false),
            count = divide_up(step->axes[pieces.axis].extent, pieces.length);
    for (int index = pieces.axis + 1; pieces.are_kept && index < step->axis_count; index++)
        count *= step->axes[index].extent;
    struct step *fold = add_partial_fold(step, saturating_product(kept, count), parts);
    lay_out_kept(fold, 0, step);
    if (pieces.are_kept)
        keep_pieces_and_slower_axes(pieces, parts);
    else
        repeat_piece(parts, pieces.axis, pieces.length, kept);

    struct step *combining = add_combining_fold(step, fold->tensors[0], parts);
    lay_out_kept(combining, 1, step);
    for (combining->axis_count = 0; !step->axes[combining->axis_count].is_folded;)
        combining->axis_count++;
    combining->axes[combining->axis_count++] = (struct step_axis){count, {0, kept}, true};
}

void split_keeping_axis(const struct step *step, int axis, struct step_parts *parts)
{
    struct step *fold = add_partial_fold(
        step, saturating_product(step_size(step, false), step->axes[axis].extent), parts);
    fold->axes[axis].is_folded = false;
    add_rest_of_fold(step, fold, parts);
}

void split_copied_input(const struct step *step, int tensor, const int64_t *strides,
                        int64_t elements, struct step_parts *parts)
{
    enum value_type type = type_facts[step->tensors[tensor].type].loaded;
    struct part *part = parts_next(parts);
    struct step *copy = part_start(part, step, STEP_MAP),
                *reader = part_copy(parts_next(parts), step);
    part_take_formula(part, REGION_FINISH, step,
                      &(struct formula){&(struct node){NODE_OPERAND, type, .slot = tensor}, 1});
    copy->tensors[0] = reader->tensors[tensor] = parts_add_temporary(parts, type, elements);
    for (int index = 0; index < step->axis_count; index++)
        copy->axes[index].strides[0] = reader->axes[index].strides[tensor] = strides[index];
    drop_repeats(copy);
}

void split_overwrite(const struct step *step, struct step_parts *parts)
{
    struct step *aside = part_copy(parts_next(parts), step);
    struct part *part = parts_next(parts);
    struct step *copy = part_start(part, step, STEP_MAP);
    while (!step_writes_folded_axes(step) && copy->axis_count > 0 &&
           step->axes[copy->axis_count - 1].is_folded)
        copy->axis_count--;
    int64_t strides[STEP_MAX_AXES];
    aside->tensors[0] = parts_add_temporary(
        parts, step->tensors[0].type, layout_dense(step, copy->axis_count, NULL, NULL, strides));
    part_take_tensor(part, 0, step, 0);
    part_read(part, REGION_FINISH, aside->tensors[0]);
    for (int index = 0; index < copy->axis_count; index++)
        aside->axes[index].strides[0] = copy->axes[index].strides[1] = strides[index];
}
