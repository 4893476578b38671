// The copy of what a part of a step reads through a window, with its borders filled in.
#include "planner/steps/split.h"
#include "planner/steps/window_stretches.h"

#include <math.h>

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

static int append_whole(struct part *copy, enum value_type type, int64_t whole)
{
    return append(copy, (struct node){NODE_CONSTANT, type, .number = {(double)whole, whole, true}});
}

static int append_with_whole(struct part *copy, enum function_id function, int node, int64_t whole)
{
    enum value_type type = copy->nodes[node].type;
    return append_call(copy, function, type, node, append_whole(copy, type, whole));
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
    int last = append_whole(copy, type, table->table_elements - 1);
    type = type_facts[table->type].loaded;
    int element = append(copy, (struct node){NODE_OPERAND, TYPE_I32, .slot = COPY_TABLE});
    element = append(copy, (struct node){NODE_FUNCTION, type, FUNCTION_LOOK_UP, .argument_count = 3,
                                         .arguments = {element, offset, last}});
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

// The part of a copy's axis for a bracket at which that stays within. It may be empty.
static void find_inside(const struct window *window, const struct step *copy, int number,
                        int64_t *first, int64_t *end)
{
    const struct step_axis *axis = &copy->axes[copy->axis_count - window->bracket_count + number];
    int64_t low = copy->tensors[COPY_POSITIONS + number].offset,
            step = axis->strides[COPY_POSITIONS + number];
    *first = divide_up(larger(-low, 0), step);
    *end = smaller(divide_up(larger(window->brackets[number].extent - low, 0), step), axis->extent);
}

bool window_copy_has_inside(const struct window *window, const struct step *copy)
{
    enum { LEAST_ELEMENTS = 1 << 19, LEAST_INSIDE_PER_BORDER = 48 };
    int own_axes = copy->axis_count - window->bracket_count;
    for (int number = 0; number < window->bracket_count; number++) {
        int64_t first = 0, end = 0;
        find_inside(window, copy, number, &first, &end);
        int64_t border = copy->axes[own_axes + number].extent - (end - first);
        struct reach others = axes_reach(copy->axes, own_axes, COPY_POSITIONS + number);
        if (window->brackets[number].is_moved || others.low != others.high ||
            end - first < larger(border * LEAST_INSIDE_PER_BORDER, 1))
            return false;
    }
    return step_size(copy, false) >= LEAST_ELEMENTS;
}

bool window_copy_cut_border(const struct window *window, struct step *copy, struct part *border)
{
    for (int number = 0; number < window->bracket_count; number++) {
        int axis = copy->axis_count - window->bracket_count + number;
        int64_t first = 0, end = 0, extent = copy->axes[axis].extent;
        find_inside(window, copy, number, &first, &end);
        if (first == 0 && end == extent)
            continue;
        step_narrow(part_copy(border, copy), axis, first > 0 ? 0 : end,
                    first > 0 ? first : extent - end);
        step_narrow(copy, axis, first, first > 0 ? extent - first : end);
        return true;
    }
    return false;
}

void window_copy_by_strides(const struct window *window, struct step *copy)
{
    struct step_tensor *source = &copy->tensors[COPY_TABLE];
    for (int number = 0; number < window->bracket_count; number++) {
        const struct window_bracket *bracket = &window->brackets[number];
        struct step_axis *axis = &copy->axes[copy->axis_count - window->bracket_count + number];
        axis->strides[COPY_TABLE] = axis->strides[COPY_POSITIONS + number] * bracket->stride;
        axis->strides[COPY_POSITIONS + number] = 0;
        source->offset += copy->tensors[COPY_POSITIONS + number].offset * bracket->stride -
                          smaller(bracket->stride, 0) * (bracket->extent - 1);
        copy->tensors[COPY_POSITIONS + number] = (struct step_tensor){0};
    }
    source->table_elements = 0;
    copy->tensor_count = COPY_POSITIONS;
    copy->finish.count = 1;
    *copy->finish.nodes =
        (struct node){NODE_OPERAND, type_facts[source->type].loaded, .slot = COPY_TABLE};
}
