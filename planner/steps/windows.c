#include "planner/steps/windows.h"

#include "planner/steps/split.h"

#include <math.h>

enum {
    // Copying a whole window costs less than the further launches where it has fewer elements...
    LEAST_CUT_ELEMENTS = 1 << 16,
    // ...and less than ragged tiles where the step uses each of them more often.
    MOST_CUT_USES = 256,
    LONG_AXIS = 256, // is cut at multiples of the granule, which keeps its runs aligned
    GRANULE = 8,
};

static int count_axes(const struct step *step)
{
    return step->axis_count + (step->kind == STEP_NESTED ? step->inner_count : 0);
}

vke_status window_describe(struct arena *arena, const struct problem *problem,
                           const struct step *step, const int *labels, int tensor,
                           struct window *window)
{
    const struct problem_tensor *source =
        &problem->operands[step->tensors[tensor].storage - STORAGE_OPERANDS];
    int count = count_axes(step);
    *window = (struct window){tensor, .bracket_count = source->bracket_count};
    TRY(ARENA_NEW(arena, window->strides, count));
    TRY(ARENA_NEW(arena, window->brackets, source->bracket_count));
    for (const struct labelled_axis *axis = source->axes; axis < source->axes + source->axis_count;
         axis++) {
        const struct bracket *bracket = problem_bracket_of(source, axis->label);
        const struct labelled_axis *parts = bracket ? bracket->factors : axis;
        int64_t *sums = window->strides;
        if (bracket) {
            TRY(ARENA_NEW(arena, sums, count));
            struct window_bracket *own = &window->brackets[bracket - source->brackets];
            *own = (struct window_bracket){*bracket,
                                           problem->extents[axis->label],
                                           axis->stride,
                                           sums,
                                           problem->positions[bracket->positions].is_moved,
                                           bracket_is_narrow(problem, bracket)};
            own->facts.factors = NULL;
            own->facts.labels = (struct label_set){0};
        }
        for (int part = 0; part < (bracket ? bracket->factor_count : 1); part++)
            for (int index = 0; index < count; index++)
                if (labels[index] == parts[part].label &&
                    step_axis_at(step, index)->strides[tensor])
                    sums[index] += parts[part].stride;
    }
    return VKE_OK;
}

static struct box box_of_whole(const struct step *step)
{
    struct box box = {0};
    for (int index = 0; index < count_axes(step); index++)
        box.extents[index] = step_axis_at(step, index)->extent;
    return box;
}

// The positions that a bracket takes within a box: the first, and the grid that all lie on.
struct stretch {
    int64_t first, low, high, step;
};

static int64_t common_divisor(int64_t left, int64_t right)
{
    while (right != 0) {
        int64_t rest = left % right;
        left = right;
        right = rest;
    }
    return left;
}

static struct stretch stretch_of(const struct window_bracket *bracket, const struct box *box,
                                 int count)
{
    struct stretch stretch = {bracket->facts.constant};
    for (int index = 0; index < count; index++) {
        int64_t factor = bracket->factors[index];
        stretch.first += factor * box->firsts[index];
        *(factor < 0 ? &stretch.low : &stretch.high) += factor * (box->extents[index] - 1);
        if (box->extents[index] > 1)
            stretch.step = common_divisor(stretch.step, magnitude(factor));
    }
    return (struct stretch){stretch.first, stretch.first + stretch.low,
                            stretch.first + stretch.high, larger(stretch.step, 1)};
}

static bool strays(const struct window_bracket *bracket, const struct box *box, int count)
{
    struct stretch stretch = stretch_of(bracket, box, count);
    return bracket->is_moved || stretch.low < 0 || stretch.high >= bracket->extent;
}

static bool window_moves(const struct window *window, int axis)
{
    bool moves = window->strides[axis] != 0;
    for (int number = 0; number < window->bracket_count; number++)
        moves |= window->brackets[number].factors[axis] != 0;
    return moves;
}

// The elements of a copy that has an axis for each bracket, or else the step's own axes.
static int64_t copy_size(const struct window *window, const struct box *box, int count,
                         bool is_by_brackets)
{
    int64_t size = 1;
    for (int index = 0; index < count; index++)
        if (is_by_brackets ? window->strides[index] != 0 : window_moves(window, index))
            size = saturating_product(size, box->extents[index]);
    for (int number = 0; is_by_brackets && number < window->bracket_count; number++) {
        struct stretch stretch = stretch_of(&window->brackets[number], box, count);
        size = saturating_product(size, (stretch.high - stretch.low) / stretch.step + 1);
    }
    return size;
}

static bool pays_to_cut(const struct step *step, const struct window *window, const struct box *box)
{
    int count = count_axes(step);
    double size =
        (double)smaller(copy_size(window, box, count, true), copy_size(window, box, count, false));
    bool is_moved = false;
    for (int number = 0; number < window->bracket_count; number++)
        is_moved |= window->brackets[number].is_moved;
    return !is_moved && size >= LEAST_CUT_ELEMENTS &&
           (double)step_size(step, false) * (double)step_size(step, true) <= MOST_CUT_USES * size;
}

// Finds the kept axis that moves a bracket the furthest, and the part of it in which the bracket
// stays within. Returns -1 if there is none.
static int find_interior(const struct step *step, const struct window_bracket *bracket,
                         struct box box, int64_t *first, int64_t *end)
{
    int axis = -1;
    int64_t furthest = 0;
    for (int index = 0; index < step->axis_count; index++) {
        int64_t distance = magnitude(bracket->factors[index]) * (box.extents[index] - 1);
        if (!step->axes[index].is_folded && distance > furthest) {
            axis = index;
            furthest = distance;
        }
    }
    if (axis < 0)
        return -1;
    int64_t factor = bracket->factors[axis], extent = box.extents[axis];
    box.extents[axis] = 1;
    struct stretch rest = stretch_of(bracket, &box, count_axes(step));
    // How far it lies before the side at which it enters, and how far from that at which it leaves.
    int64_t before = factor > 0 ? -rest.low : rest.high - (bracket->extent - 1),
            room = factor > 0 ? bracket->extent - rest.high : rest.low + 1;
    int64_t granule = extent >= LONG_AXIS ? GRANULE : 1;
    *first = round_up(divide_up(larger(before, 0), magnitude(factor)), granule);
    *end = divide_up(larger(room, 0), magnitude(factor));
    *end = *end >= extent ? extent : *end / granule * granule;
    return *first < *end ? axis : -1;
}

static vke_status add_box(struct arena *arena, struct box box, int axis, int64_t first, int64_t end,
                          struct box **boxes, int *box_count)
{
    if (first == end)
        return VKE_OK;
    box.firsts[axis] += first;
    box.extents[axis] = end - first;
    TRY(ARENA_GROW(arena, *boxes, *box_count));
    (*boxes)[(*box_count)++] = box;
    return VKE_OK;
}

vke_status windows_cut(struct arena *arena, const struct step *step, const struct window *windows,
                       int window_count, struct box **boxes, int *box_count)
{
    struct box whole = box_of_whole(step), inner = whole;
    *boxes = NULL;
    *box_count = 0;
    for (const struct window *window = windows; window < windows + window_count; window++) {
        for (int number = 0; number < window->bracket_count; number++) {
            int64_t first = 0, end = 0;
            int axis = find_interior(step, &window->brackets[number], inner, &first, &end);
            if (axis < 0 || !pays_to_cut(step, window, &whole))
                continue;
            TRY(add_box(arena, inner, axis, 0, first, boxes, box_count));
            TRY(add_box(arena, inner, axis, end, inner.extents[axis], boxes, box_count));
            inner.firsts[axis] += first;
            inner.extents[axis] = end - first;
        }
    }
    TRY(ARENA_GROW(arena, *boxes, *box_count));
    (*boxes)[(*box_count)++] = inner;
    return VKE_OK;
}

void box_narrow(const struct box *box, const struct window *windows, int window_count,
                struct step *step)
{
    for (int index = 0; index < step->axis_count; index++) {
        for (const struct window *window = windows; window < windows + window_count; window++)
            step->axes[index].strides[window->tensor] = window->strides[index];
        step_narrow(step, index, box->firsts[index], box->extents[index]);
    }
}

static void set_stride(struct step *step, int axis, int tensor, int64_t stride)
{
    (axis < step->axis_count ? &step->axes[axis] : &step->depths[axis - step->axis_count])
        ->strides[tensor] = stride;
}

// Has the step read a tensor in which the other axes have `strides`, and bracket N has
// `spacings[N]` for each step of `grids[N]`, from its low end.
static void read_through(const struct window *window, const struct box *box, const int64_t *strides,
                         const int64_t *spacings, const struct stretch *grids, struct step *step)
{
    for (int index = 0; index < count_axes(step); index++) {
        int64_t stride = strides[index];
        for (int number = 0; box->extents[index] > 1 && number < window->bracket_count; number++)
            stride +=
                window->brackets[number].factors[index] / grids[number].step * spacings[number];
        set_stride(step, index, window->tensor, stride);
    }
    for (int number = 0; number < window->bracket_count; number++)
        step->tensors[window->tensor].offset +=
            (grids[number].first - grids[number].low) / grids[number].step * spacings[number];
}

// The tensors of a copy. The positions of each bracket follow the table.
enum { COPY_RESULT, COPY_TABLE, COPY_POSITIONS };

static int append(struct part *copy, struct node node)
{
    copy->nodes[copy->node_count] = node;
    return copy->node_count++;
}

static int append_call(struct part *copy, enum function_id function, enum value_type type,
                       int first, int second)
{
    return append(copy, (struct node){NODE_FUNCTION, type, function,
                                      .argument_count = functions[function].arity,
                                      .arguments = {first, second}});
}

static int append_cast(struct part *copy, enum value_type type, int node)
{
    return copy->nodes[node].type == type ? node : append_call(copy, FUNCTION_CAST, type, node, 0);
}

static int append_with_whole(struct part *copy, enum function_id function, int node, int64_t whole)
{
    enum value_type type = copy->nodes[node].type;
    int other =
        append(copy, (struct node){NODE_CONSTANT, type, .number = {(double)whole, whole, true}});
    return append_call(copy, function, type, node, other);
}

// It looks each element up, and then has each border of a number that it needs in turn.
static void write_formula(const struct window *window, const struct box *box, int count,
                          struct part *copy)
{
    struct step_tensor *table = &copy->step.tensors[COPY_TABLE];
    int positions[STEP_MAX_TENSORS], offset = -1;
    bool is_narrow = true, is_filled[STEP_MAX_TENSORS], has_fill = false;
    table->table_elements = 1;
    for (int number = 0; number < window->bracket_count; number++) {
        const struct window_bracket *bracket = &window->brackets[number];
        table->table_elements += magnitude(bracket->stride) * (bracket->extent - 1);
        table->offset += smaller(bracket->stride, 0) * (bracket->extent - 1);
        is_narrow &= bracket->is_narrow;
        has_fill |= is_filled[number] = bracket->facts.border == BORDER_NUMBER;
    }
    enum value_type type = is_narrow && table_is_narrow(table) ? TYPE_I32 : TYPE_WHOLE;
    for (int number = 0; number < window->bracket_count; number++) {
        const struct window_bracket *bracket = &window->brackets[number];
        int node = append(
            copy, (struct node){NODE_OPERAND, TYPE_POSITION, .slot = COPY_POSITIONS + number});
        node = positions[number] = append_cast(copy, type, append_cast(copy, TYPE_WHOLE, node));
        enum border border = strays(bracket, box, count) ? bracket->facts.border : BORDER_CLAMP;
        node = append_with_whole(copy, border_function(border), node, bracket->extent);
        if (bracket->stride < 0)
            node = append_with_whole(copy, FUNCTION_SUBTRACT, node, bracket->extent - 1);
        node = append_with_whole(copy, FUNCTION_MULTIPLY, node, bracket->stride);
        offset = offset < 0 ? node : append_call(copy, FUNCTION_ADD, type, offset, node);
    }
    if (!has_fill)
        copy->step.tensors[COPY_RESULT].type = table->type = type_bits(table->type);
    type = type_facts[table->type].loaded;
    int element = append(copy, (struct node){NODE_OPERAND, TYPE_I32, .slot = COPY_TABLE});
    element = append_call(copy, FUNCTION_LOOK_UP, type, element, offset);
    for (int number = 0; number < window->bracket_count; number++) {
        const struct window_bracket *bracket = &window->brackets[number];
        if (!is_filled[number])
            continue;
        int test = append_with_whole(copy, FUNCTION_IS_WITHIN, positions[number], bracket->extent);
        test = append_cast(copy, type_real(type), append_cast(copy, TYPE_I32, test));
        int fill = append(copy, (struct node){NODE_CONSTANT, type,
                                              .number = bracket_fill(&bracket->facts, type)});
        element =
            append(copy, (struct node){NODE_FUNCTION, type, FUNCTION_WHERE, .argument_count = 3,
                                       .arguments = {test, element, fill}});
    }
    copy->step.finish = (struct formula){copy->nodes, copy->node_count};
}

// Gives the copy dense strides, in the order of the `paces` at which its axes go through the
// source.
static int64_t lay_out_copy(struct step *copy, const double *paces)
{
    int64_t size = 1;
    for (int done = 0; done < copy->axis_count; done++) {
        int next = -1;
        for (int index = 0; index < copy->axis_count; index++)
            if (copy->axes[index].strides[COPY_RESULT] == 0 &&
                (next < 0 || paces[index] < paces[next]))
                next = index;
        copy->axes[next].strides[COPY_RESULT] = size;
        size = saturating_product(size, copy->axes[next].extent);
    }
    return size;
}

// The copy has one axis for each of the step's, of extent 1 where it needs none, and then one for
// each bracket.
static int64_t shape_copy(const struct window *window, const struct box *box, int count,
                          bool is_by_brackets, struct step *copy)
{
    double paces[STEP_MAX_AXES] = {0};
    for (int index = 0; index < count; index++) {
        bool has_axis = is_by_brackets ? window->strides[index] != 0 : window_moves(window, index);
        copy->axes[index] = (struct step_axis){has_axis ? box->extents[index] : 1,
                                               {[COPY_TABLE] = window->strides[index]}};
        paces[index] = (double)magnitude(window->strides[index]);
    }
    for (int number = 0; number < window->bracket_count; number++) {
        const struct window_bracket *bracket = &window->brackets[number];
        struct stretch stretch = stretch_of(bracket, box, count);
        struct step_axis *own = &copy->axes[count + number];
        double pace = (double)magnitude(bracket->stride);
        *own = (struct step_axis){is_by_brackets ? (stretch.high - stretch.low) / stretch.step + 1
                                                 : 1};
        own->strides[COPY_POSITIONS + number] = stretch.step;
        // The few columns at a border would leave the lanes of a run idle, so they go slowest.
        paces[count + number] = pace == 1 && own->extent < GRANULE ? INFINITY : pace;
        for (int index = 0; !is_by_brackets && index < count; index++) {
            copy->axes[index].strides[COPY_POSITIONS + number] = bracket->factors[index];
            paces[index] += pace * (double)magnitude(bracket->factors[index]);
        }
        copy->tensors[COPY_POSITIONS + number] = (struct step_tensor){
            TYPE_POSITION, STORAGE_POSITIONS - bracket->facts.positions,
            is_by_brackets ? stretch.low : stretch.first, .drift = bracket->is_moved};
    }
    copy->axis_count = count + window->bracket_count;
    copy->tensor_count = COPY_POSITIONS + window->bracket_count;
    return lay_out_copy(copy, paces);
}

vke_status window_resolve(const struct window *window, const struct box *box, struct step *step,
                          struct part *copy, struct temporary *temporary)
{
    int count = count_axes(step);
    struct step_tensor *tensor = &step->tensors[window->tensor];
    struct stretch grids[STEP_MAX_TENSORS];
    int64_t spacings[STEP_MAX_TENSORS], strides[STEP_MAX_AXES];
    bool needs_copy = false;
    for (int number = 0; number < window->bracket_count; number++) {
        needs_copy |= strays(&window->brackets[number], box, count);
        grids[number] =
            (struct stretch){stretch_of(&window->brackets[number], box, count).first, .step = 1};
        spacings[number] = window->brackets[number].stride;
    }
    *temporary = (struct temporary){tensor->type};
    if (!needs_copy) {
        read_through(window, box, window->strides, spacings, grids, step);
        return VKE_OK;
    }

    bool is_by_brackets =
        copy_size(window, box, count, true) <= copy_size(window, box, count, false);
    struct step *map = part_start(copy, step, STEP_MAP);
    temporary->elements = shape_copy(window, box, count, is_by_brackets, map);
    map->tensors[COPY_TABLE] = *tensor;
    map->tensors[COPY_RESULT] = *tensor = (struct step_tensor){tensor->type, .temporary = 1};
    write_formula(window, box, count, copy);
    if (temporary->elements == INT64_MAX)
        return fail(VKE_ERROR_LIMIT, "a window would read more than 2^63 elements");
    for (int index = 0; index < count; index++)
        strides[index] = map->axes[index].extent > 1 ? map->axes[index].strides[COPY_RESULT] : 0;
    for (int number = 0; number < window->bracket_count; number++) {
        grids[number] = stretch_of(&window->brackets[number], box, count);
        spacings[number] = is_by_brackets ? map->axes[count + number].strides[COPY_RESULT] : 0;
    }
    read_through(window, box, strides, spacings, grids, step);
    return VKE_OK;
}
