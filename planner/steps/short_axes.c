// A short fastest axis, such as the channels of one group in a channels-last image, leaves most of
// a run empty. Each split here lets it merge with the next axis.
#include "planner/steps/split.h"

enum {
    SHORT_EXTENT = 48,
    VECTOR = 8,               // elements
    LEAST_SAVING = 16,        // how many times smaller than the step its temporary is
    LEAST_ELEMENTS = 1 << 18, // beside which another launch does not count
};

// An axis of the kind along which the tensor has this stride, or -1.
static int axis_with_stride(const struct step *step, int tensor, int64_t stride, bool is_folded)
{
    for (int index = 0; index < step->axis_count; index++)
        if (step->axes[index].strides[tensor] == stride && step->axes[index].is_folded == is_folded)
            return index;
    return -1;
}

// The tensor's fastest axis, if it is short and of the kind, and the kept one that continues it.
static bool find_short_axis(const struct step *step, int tensor, bool is_folded, int axes[2])
{
    axes[0] = axis_with_stride(step, tensor, 1, is_folded);
    if (axes[0] < 0 || step->axes[axes[0]].extent > SHORT_EXTENT ||
        !tensor_is_strided(&step->tensors[tensor]) ||
        step_tensor_size(step, tensor) < LEAST_ELEMENTS)
        return false;
    axes[1] = axis_with_stride(step, tensor, step->axes[axes[0]].extent, false);
    return axes[1] >= 0;
}

// Dense strides along the two axes, and then along the other kept ones that `like` moves along.
// Returns how many elements that makes.
static int64_t lay_out_merged(const struct step *step, const int axes[2], int like,
                              int64_t *strides)
{
    int64_t size = step->axes[axes[0]].extent * step->axes[axes[1]].extent;
    for (int index = 0; index < step->axis_count; index++) {
        const struct step_axis *axis = &step->axes[index];
        bool is_further =
            index != axes[0] && index != axes[1] && !axis->is_folded && axis->strides[like] != 0;
        strides[index] = is_further ? size : 0;
        size = saturating_product(size, is_further ? axis->extent : 1);
    }
    strides[axes[0]] = 1;
    strides[axes[1]] = step->axes[axes[0]].extent;
    return size;
}

bool split_short_fold_last(const struct step *step, struct step_parts *parts)
{
    int axes[2], input = step_largest_tensor(step, formula_tensors(&step->body));
    if (step->kind != STEP_FOLD || input == 0 || !find_short_axis(step, input, true, axes) ||
        step_size(step, true) / step->axes[axes[0]].extent < LEAST_SAVING ||
        step_size(step, false) >
            step_tensor_size(step, input) / step->axes[axes[0]].extent / LEAST_SAVING)
        return false;
    int64_t strides[STEP_MAX_AXES];
    struct step *first = add_partial_fold(step, lay_out_merged(step, axes, 0, strides), parts);
    struct step *last = add_combining_fold(step, first->tensors[0], parts);
    first->axes[axes[0]].is_folded = false;
    for (int index = 0; index < step->axis_count; index++) {
        first->axes[index].strides[0] = last->axes[index].strides[1] = strides[index];
        if (first->axes[index].is_folded)
            last->axes[index].extent = 1;
    }
    return true;
}

// The folded axis that continues a kept one in all that the body reads, or -1.
static int continuing_fold(const struct step *step, const struct step_axis *kept, int input)
{
    int folded = axis_with_stride(step, input, kept->extent, true);
    unsigned tensors = formula_tensors(&step->body);
    for (int tensor = 1; folded >= 0 && tensor < step->tensor_count; tensor++)
        if (tensors >> tensor & 1 &&
            step->axes[folded].strides[tensor] != kept->strides[tensor] * kept->extent)
            return -1;
    return folded;
}

// The fewest rows that are a few whole vectors. More would be walked down in several strips.
static int64_t rows_to_join(int64_t columns)
{
    enum { LEAST_WIDTH = 32 };
    int64_t rows = 1;
    while (rows * columns % VECTOR != 0 || rows * columns < LEAST_WIDTH)
        rows *= 2;
    return rows;
}

bool split_narrow_columns(const struct step *step, struct step_parts *parts)
{
    int input = step_largest_tensor(step, formula_tensors(&step->body));
    int column = axis_with_stride(step, input, 1, false);
    if (step->kind != STEP_FOLD || input == 0 || column < 0 || step->axis_count == STEP_MAX_AXES ||
        step->axes[column].extent >= VECTOR || step_tensor_size(step, input) < LEAST_ELEMENTS)
        return false;
    int folded = continuing_fold(step, &step->axes[column], input);
    int64_t columns = step->axes[column].extent, rows = rows_to_join(columns);
    if (folded < 0 || step->axes[folded].extent < LEAST_SAVING * rows ||
        step_size(step, false) > step_tensor_size(step, input) / rows / LEAST_SAVING)
        return false;
    int64_t partials = rows + (step->axes[folded].extent % rows != 0), size = columns * partials;
    struct step *first =
        add_partial_fold(step, saturating_product(step_size(step, false), partials), parts);
    int64_t strides[STEP_MAX_AXES];
    for (int index = 0; index < step->axis_count; index++) {
        bool is_further = index != column && !step->axes[index].is_folded;
        first->axes[index].strides[0] = strides[index] = is_further ? size : index == column;
        size = saturating_product(size, is_further ? step->axes[index].extent : 1);
    }
    struct fold_pieces in_turn = {folded, step->axes[folded].extent / rows, true, true};
    keep_pieces(in_turn, rows, columns, parts);
    struct step *last = add_combining_fold(step, first->tensors[0], parts);
    for (int index = 0; index < step->axis_count; index++) {
        last->axes[index].strides[1] = index == folded ? columns : strides[index];
        if (step->axes[index].is_folded)
            last->axes[index].extent = index == folded ? partials : 1;
    }
    return true;
}

bool split_spread_input(const struct step *step, struct step_parts *parts)
{
    int axes[2], spread = 0;
    int64_t strides[STEP_MAX_AXES];
    if (step->kind != STEP_MAP || !find_short_axis(step, 0, false, axes))
        return false;
    const struct step_axis *fast = &step->axes[axes[0]], *slow = &step->axes[axes[1]];
    for (int tensor = 1; tensor < step->tensor_count; tensor++) {
        if (slow->strides[tensor] == fast->strides[tensor] * fast->extent)
            continue;
        if (!tensor_is_strided(&step->tensors[tensor]) ||
            lay_out_merged(step, axes, tensor, strides) > step_size(step, false) / LEAST_SAVING)
            return false;
        spread = tensor;
    }
    if (spread == 0)
        return false;
    split_copied_input(step, spread, strides, lay_out_merged(step, axes, spread, strides), parts);
    return true;
}
