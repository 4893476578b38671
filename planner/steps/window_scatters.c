// A scatter with equations sends the element at y and u to the cell x = f × y + g × u + c. Where f
// is 1 and y stays within its axis for every u, that is a plain fold over u, with y = x - g × u - c
// as strides. The splits here bring each part of such a scatter to that form, one at a time.
#include "planner/steps/split_scatter.h"

enum {
    // Storing all elements costs less than the launches for the borders where they are fewer...
    LEAST_CUT_ELEMENTS = 1 << 20,
    LEAST_CELLS_PER_BORDER = 8,  // ...or where the borders are much of an axis
    LEAST_PIECE_ELEMENTS = 4096, // that are stored at a time, however little memory there is
};

// The axes of x, y and u. The lead is the folded one that reaches further, and f and g are
// positive.
struct equation {
    int tensor, cells, lead, taps;
    int64_t constant, factor, spacing;
    int64_t spread; // the most that u adds
};

struct scatter {
    struct step *step;
    int count;
    struct equation equations[STEP_MAX_TENSORS];
};

static int64_t extent_of(const struct scatter *scatter, int axis)
{
    return scatter->step->axes[axis].extent;
}

// Among those of the kind that are in the equation, apart from one. An axis of extent 1 is added
// if there is none.
static int take_widest_axis(struct step *step, int tensor, bool is_folded, int other)
{
    int widest = -1;
    int64_t most = 0;
    for (int index = 0; index < step->axis_count; index++) {
        int64_t width = magnitude(step->axes[index].strides[tensor]) * step->axes[index].extent;
        if (step->axes[index].is_folded == is_folded && index != other && width > most) {
            widest = index;
            most = width;
        }
    }
    if (widest < 0) {
        step->axes[widest = step->axis_count++] = (struct step_axis){1, .is_folded = is_folded};
        step->axes[widest].strides[tensor] = is_folded ? 1 : -1;
    }
    if (is_folded && step->axes[widest].strides[tensor] < 0)
        step_reverse(step, widest);
    return widest;
}

static struct equation read_equation(struct step *step, int tensor)
{
    struct equation equation = {tensor};
    equation.cells = take_widest_axis(step, tensor, false, -1);
    equation.lead = take_widest_axis(step, tensor, true, -1);
    equation.taps = take_widest_axis(step, tensor, true, equation.lead);
    equation.constant = step->tensors[tensor].offset;
    equation.factor = step->axes[equation.lead].strides[tensor];
    equation.spacing = step->axes[equation.taps].strides[tensor];
    equation.spread = equation.spacing * (step->axes[equation.taps].extent - 1);
    return equation;
}

static int64_t remainder_of(int64_t number, int64_t divisor)
{
    return (number % divisor + divisor) % divisor;
}

static void scale_strides(struct step_axis *axis, int64_t factor)
{
    for (int tensor = 0; tensor < STEP_MAX_TENSORS; tensor++)
        axis->strides[tensor] *= factor;
}

// So many phases from `first` on, which become an axis of rows. They have as many taps and cells as
// one another.
static void add_phases(const struct step *step, const struct equation *equation, int64_t first,
                       int64_t count, struct step_parts *parts)
{
    int64_t factor = equation->factor,
            first_cell = remainder_of(equation->constant + first, factor);
    int64_t cells = step->axes[equation->cells].extent - first_cell,
            taps = step->axes[equation->taps].extent - first;
    if (cells <= 0)
        return;
    struct part room;
    struct step *own = part_copy(taps > 0 ? parts_next(parts) : &room, step);
    struct step_axis *phases = &own->axes[own->axis_count++];
    *phases = (struct step_axis){count};
    for (int tensor = 0; tensor < own->tensor_count; tensor++)
        phases->strides[tensor] =
            own->axes[equation->cells].strides[tensor] + own->axes[equation->taps].strides[tensor];
    step_narrow(own, equation->cells, first_cell, divide_up(cells, factor));
    step_narrow(own, equation->taps, first, divide_up(larger(taps, 1), factor));
    scale_strides(&own->axes[equation->cells], factor);
    scale_strides(&own->axes[equation->taps], factor);
    own->tensors[equation->tensor].offset /= factor;
    for (struct step_axis *axis = own->axes; axis < own->axes + own->axis_count; axis++)
        axis->strides[equation->tensor] /= factor;
    if (taps <= 0)
        add_empty_cells(own, parts);
}

// Where f is more than 1, g is 1. A tap then reaches every fth cell, and the phase of both is u %
// f.
static void split_phases(const struct step *step, const struct equation *equation,
                         struct step_parts *parts)
{
    int64_t factor = equation->factor;
    const int64_t changes[] = {
        step->axes[equation->taps].extent % factor, remainder_of(-equation->constant, factor),
        remainder_of(step->axes[equation->cells].extent - equation->constant, factor)};
    for (int64_t first = 0, end = factor; first < factor; first = end, end = factor) {
        for (int index = 0; index < COUNT_OF(changes); index++)
            end = changes[index] > first ? smaller(end, changes[index]) : end;
        add_phases(step, equation, first, end - first, parts);
    }
}

// Cells, from the first up to the end.
struct cell_range {
    int64_t first, end;
};

// Those that some tap reaches, or that all do.
static struct cell_range find_reached(const struct scatter *scatter,
                                      const struct equation *equation, bool by_all)
{
    int64_t first = equation->constant + (by_all ? equation->spread : 0);
    int64_t end =
        equation->constant + extent_of(scatter, equation->lead) + (by_all ? 0 : equation->spread);
    return (struct cell_range){larger(first, 0), smaller(end, extent_of(scatter, equation->cells))};
}

// Returns false if the range is the whole axis.
static bool cut_out(const struct step *step, int axis, struct cell_range range,
                    struct step_parts *parts)
{
    const int64_t cuts[] = {0, range.first, range.end, step->axes[axis].extent};
    if (range.end - range.first == step->axes[axis].extent)
        return false;
    for (int piece = 0; piece + 1 < COUNT_OF(cuts); piece++)
        if (cuts[piece] < cuts[piece + 1])
            step_narrow(part_copy(parts_next(parts), step), axis, cuts[piece],
                        cuts[piece + 1] - cuts[piece]);
    return true;
}

static void add_solved_fold(const struct scatter *scatter, struct step_parts *parts)
{
    struct step *fold = part_copy(parts_next(parts), scatter->step);
    fold->kind = STEP_FOLD;
    fold->tensor_count -= fold->equation_count;
    fold->equation_count = 0;
    for (const struct equation *equation = scatter->equations;
         equation < scatter->equations + scatter->count; equation++) {
        for (int tensor = 0; tensor < fold->tensor_count; tensor++) {
            int64_t stride = fold->axes[equation->lead].strides[tensor];
            fold->axes[equation->cells].strides[tensor] += stride;
            fold->axes[equation->taps].strides[tensor] -= equation->spacing * stride;
        }
        step_narrow(fold, equation->lead, -equation->constant, 1);
        step_reverse(fold, equation->taps);
        fold->tensors[equation->tensor] = (struct step_tensor){0};
        for (struct step_axis *axis = fold->axes; axis < fold->axes + fold->axis_count; axis++)
            axis->strides[equation->tensor] = axis->place_stride = 0;
    }
}

// The elements that the cells need, were no lead ever to end: along the rows and leads in the
// result's order, and then along the taps. Returns how many those are.
static int64_t lay_out_padded(const struct scatter *scatter, int64_t *strides)
{
    int64_t size = 1;
    for (int index = 0; index < scatter->step->axis_count; index++) {
        const struct equation *equation = scatter->equations, *end = equation + scatter->count;
        while (equation < end && equation->cells != index)
            equation++;
        if (scatter->step->axes[index].is_folded)
            continue;
        strides[equation < end ? equation->lead : index] = size;
        size = saturating_product(size, extent_of(scatter, index) +
                                            (equation < end ? equation->spread : 0));
    }
    for (int number = 0; number < scatter->count; number++) {
        strides[scatter->equations[number].taps] = size;
        size = saturating_product(size, extent_of(scatter, scatter->equations[number].taps));
    }
    return size;
}

// Stores the elements that the cells have. Axes that are in no equation are folded on the way.
static void add_storing(const struct scatter *scatter, struct step_tensor padded,
                        const int64_t *strides, struct step_parts *parts)
{
    const struct step *step = scatter->step;
    bool folds = false;
    for (int index = 0; index < step->axis_count; index++)
        folds |= step->axes[index].is_folded && strides[index] == 0;
    struct part *part = parts_next(parts);
    struct step *own = part_start(part, step, folds ? STEP_FOLD : STEP_MAP);
    own->tensors[0] = padded;
    part_take_formula(part, folds ? REGION_BODY : REGION_FINISH, step, &step->body);
    if (folds)
        part_add_region(part, REGION_FINISH, (struct formula){step->finish.nodes, 1});
    for (int index = 0; index < step->axis_count; index++) {
        own->axes[index].strides[0] = strides[index];
        own->axes[index].is_folded &= strides[index] == 0;
    }
    for (const struct equation *equation = scatter->equations;
         equation < scatter->equations + scatter->count; equation++) {
        int64_t before = equation->constant + equation->spread, first = larger(-before, 0);
        int64_t end = smaller(extent_of(scatter, equation->lead),
                              extent_of(scatter, equation->cells) - equation->constant);
        own->axes[equation->cells].extent = 1;
        own->tensors[0].offset += before * strides[equation->lead];
        step_narrow(own, equation->lead, first, end - first);
    }
}

// The elements are stored among neutral ones, and scattered from there without any borders.
static void split_padded(const struct scatter *scatter, const int64_t *strides, int64_t size,
                         struct step_parts *parts)
{
    const struct step *step = scatter->step;
    struct step_tensor padded = add_neutral_temporary(step, step->finish.nodes->type, size, parts);
    add_storing(scatter, padded, strides, parts);
    struct part *part = add_finish_of_temporary(step, padded, parts);
    struct step *own = &part->step;
    for (int index = 0; index < step->axis_count; index++) {
        own->axes[index].strides[1] = strides[index];
        if (own->axes[index].is_folded && strides[index] == 0)
            own->axes[index].extent = 1;
    }
    own->equation_count = scatter->count;
    for (const struct equation *equation = scatter->equations;
         equation < scatter->equations + scatter->count; equation++) {
        part_take_tensor(part, own->tensor_count, step, equation->tensor);
        own->tensors[own->tensor_count++].offset = -equation->spread;
        own->axes[equation->lead].extent = extent_of(scatter, equation->cells) + equation->spread;
    }
}

// Into fewer rows at a time, or else halves of an axis of cells. Returns false if neither would
// store much less.
static bool split_smaller(const struct scatter *scatter, int64_t pieces, struct step_parts *parts)
{
    const struct step *step = scatter->step;
    for (int index = step->axis_count - 1; index >= 0; index--) {
        const struct step_axis *axis = &step->axes[index];
        bool is_row = !axis_moves(axis, ~0U << scatter->equations->tensor);
        if (!axis->is_folded && is_row && axis->extent > 1) {
            split_kept(step, index, divide_up(axis->extent, pieces), parts);
            return true;
        }
    }
    for (const struct equation *equation = scatter->equations;
         equation < scatter->equations + scatter->count; equation++) {
        int64_t cells = extent_of(scatter, equation->cells);
        if (cells > larger(equation->spread, 1))
            return cut_out(step, equation->cells, (struct cell_range){0, cells / 2}, parts);
    }
    return false;
}

// Returns false if all cells have an element.
static bool split_unreached(const struct scatter *scatter, struct step_parts *parts)
{
    for (const struct equation *equation = scatter->equations;
         equation < scatter->equations + scatter->count; equation++) {
        struct cell_range reached = find_reached(scatter, equation, false);
        if (reached.first >= reached.end)
            add_empty_cells(scatter->step, parts);
        if (parts->count > 0 || cut_out(scatter->step, equation->cells, reached, parts))
            return true;
    }
    return false;
}

// Returns false if the borders are better not cut off.
static bool split_borders(const struct scatter *scatter, int64_t size, struct step_parts *parts)
{
    const struct equation *bordered = NULL;
    for (int number = scatter->count - 1; number >= 0; number--) {
        const struct equation *equation = &scatter->equations[number];
        struct cell_range inner = find_reached(scatter, equation, true);
        int64_t cells = extent_of(scatter, equation->cells),
                borders = cells - (inner.end - inner.first);
        if (borders > 0 && (size < LEAST_CUT_ELEMENTS || borders * LEAST_CELLS_PER_BORDER > cells))
            return false;
        bordered = borders > 0 ? equation : bordered;
    }
    if (bordered)
        return cut_out(scatter->step, bordered->cells, find_reached(scatter, bordered, true),
                       parts);
    add_solved_fold(scatter, parts);
    return true;
}

void split_window_scatter(const struct step *step, int64_t bytes, struct step_parts *parts)
{
    struct part room;
    struct scatter scatter = {part_copy(&room, step), step->equation_count};
    for (int number = 0; number < scatter.count; number++)
        scatter.equations[number] =
            read_equation(scatter.step, step->tensor_count - scatter.count + number);
    for (int number = 0; number < scatter.count; number++) {
        if (scatter.equations[number].factor > 1) {
            split_phases(scatter.step, &scatter.equations[number], parts);
            return;
        }
    }
    int64_t strides[STEP_MAX_AXES] = {0}, size = lay_out_padded(&scatter, strides);
    int64_t most = larger(bytes / type_facts[step->finish.nodes->type].bytes, LEAST_PIECE_ELEMENTS);
    if (!split_unreached(&scatter, parts) && !split_borders(&scatter, size, parts) &&
        !(size > most && split_smaller(&scatter, divide_up(size, most), parts)))
        split_padded(&scatter, strides, size, parts);
}
