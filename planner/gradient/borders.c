#include "planner/gradient/borders.h"

#include "planner/graph/ordering.h"

enum {
    MOST_BRACKETS = 3,
    LEAST_ELEMENTS_PER_IMAGE = 1 << 16, // whose listing takes as long as an image's launches
    LEAST_READS_PER_CELL = 3,           // as each image goes through all cells
};

// Where an image lies along a bracket.
enum side { SIDE_OWN, SIDE_BEFORE, SIDE_AFTER, SIDE_COUNT };

// An image's number has a digit for each bracket.
static enum side side_of(int image, int number)
{
    while (number-- > 0)
        image /= SIDE_COUNT;
    return (enum side)(image % SIDE_COUNT);
}

static bool repeats_operand(const struct bracket *bracket)
{
    return bracket->border == BORDER_WRAP || bracket->border == BORDER_REFLECT;
}

static bool reaches(const struct problem *problem, const struct bracket *bracket, enum side side)
{
    return side == SIDE_OWN ||
           (repeats_operand(bracket) &&
            (side == SIDE_BEFORE ? bracket->low < 0
                                 : bracket->high >= problem->extents[bracket->label]));
}

// Gives 1 if any bracket has indices or reaches beyond the nearest images.
static int count_images(const struct problem *problem, const struct problem_tensor *operand)
{
    int count = 1;
    for (const struct bracket *bracket = operand->brackets;
         bracket < operand->brackets + operand->bracket_count; bracket++) {
        int64_t last = problem->extents[bracket->label] - 1;
        if (operand->bracket_count > MOST_BRACKETS || bracket->index_count > 0 ||
            !bracket_is_narrow(problem, bracket) ||
            (repeats_operand(bracket) && (bracket->low < -last || bracket->high > 2 * last)))
            return 1;
        count *= 1 + reaches(problem, bracket, SIDE_BEFORE) + reaches(problem, bracket, SIDE_AFTER);
    }
    return count;
}

// Has the bracket give the cells of the reads that fall on that side. Its `positions` no longer
// agree with it, so it serves only for an equation.
static vke_status move_to_image(struct graph *graph, enum side side, struct bracket *bracket)
{
    int64_t extent = graph->problem->extents[bracket->label], low = bracket->low;
    bool is_mirrored = side != SIDE_OWN && bracket->border == BORDER_REFLECT;
    int64_t shift = side == SIDE_OWN     ? 0
                    : is_mirrored        ? (side == SIDE_AFTER) * (2 * extent - 2)
                    : side == SIDE_AFTER ? -extent
                                         : extent;
    struct labelled_axis *factors = NULL;
    TRY(ARENA_COPY(graph->arena, factors, bracket->factors, bracket->factor_count));
    for (int index = 0; is_mirrored && index < bracket->factor_count; index++)
        factors[index].stride = -factors[index].stride;
    bracket->factors = factors;
    bracket->constant = shift + (is_mirrored ? -bracket->constant : bracket->constant);
    bracket->low = shift + (is_mirrored ? -bracket->high : low);
    bracket->high = shift + (is_mirrored ? -low : bracket->high);
    bracket->border = repeats_operand(bracket) ? BORDER_DROP : bracket->border;
    return VKE_OK;
}

// A mirror does not repeat the cell that it stands on.
static vke_status leave_out_edge(struct graph *graph, int label, enum side side, int *value)
{
    enum value_type type = graph->values[*value].node.type;
    int choice[NODE_MAX_ARGUMENTS] = {0, *value};
    TRY(graph_own_positions(graph, label, &choice[0]));
    TRY(graph_cast(graph, TYPE_I32, &choice[0]));
    TRY(graph_combine_whole(graph, FUNCTION_NOT_EQUAL,
                            side == SIDE_AFTER ? graph->problem->extents[label] - 1 : 0,
                            &choice[0]));
    TRY(graph_cast(graph, type_real(type), &choice[0]));
    TRY(graph_constant(graph, type, 0, &choice[2]));
    return graph_call(graph, FUNCTION_WHERE, type, choice, value);
}

// Replaces `*value` by what one image adds, or by -1 if that would have to list its cells.
static vke_status scatter_to_image(struct graph *graph, struct problem_tensor operand, int image,
                                   int *value)
{
    const struct bracket *given = operand.brackets;
    struct bracket *moved = NULL;
    TRY(ARENA_COPY(graph->arena, moved, given, operand.bracket_count));
    for (int number = 0; number < operand.bracket_count; number++)
        TRY(move_to_image(graph, side_of(image, number), &moved[number]));
    operand.brackets = moved;
    TRY(graph_scatter(graph, REDUCTION_SUM, &operand, value));
    if (!scatter_has_equations(graph->problem, &graph->values[*value]))
        *value = -1;
    for (int number = 0; *value >= 0 && number < operand.bracket_count; number++)
        if (side_of(image, number) != SIDE_OWN && given[number].border == BORDER_REFLECT)
            TRY(leave_out_edge(graph, given[number].label, side_of(image, number), value));
    return VKE_OK;
}

// Gives -1 if an image would have to list its cells.
static vke_status sum_images(struct graph *graph, const struct problem_tensor *operand,
                             int elements, int *sum)
{
    *sum = -1;
    for (int image = 0; image < SIDE_COUNT * SIDE_COUNT * SIDE_COUNT; image++) {
        bool is_reached = true;
        for (int number = 0; number < MOST_BRACKETS; number++)
            is_reached &=
                number < operand->bracket_count
                    ? reaches(graph->problem, &operand->brackets[number], side_of(image, number))
                    : side_of(image, number) == SIDE_OWN;
        if (!is_reached)
            continue;
        int added = elements, before = *sum;
        TRY(scatter_to_image(graph, *operand, image, &added));
        if ((*sum = added) < 0)
            return VKE_OK;
        // So that one step both scatters and adds, and only two sums are alive.
        if (before >= 0) {
            graph->values[before].is_stored = true;
            TRY(graph_combine(graph, FUNCTION_ADD, before, sum));
        }
    }
    return VKE_OK;
}

vke_status scatter_through_borders(struct graph *graph, const struct problem_tensor *operand,
                                   int *value)
{
    int images = count_images(graph->problem, operand), sum = -1;
    struct label_set read;
    TRY(problem_read_labels(graph->arena, operand, false, &read));
    double reads = labels_size(read, graph->problem->extents);
    if (images > 1 && reads >= images * LEAST_ELEMENTS_PER_IMAGE &&
        reads >= LEAST_READS_PER_CELL * problem_tensor_size(graph->problem, operand))
        TRY(sum_images(graph, operand, *value, &sum));
    if (sum < 0)
        return graph_scatter(graph, REDUCTION_SUM, operand, value);
    *value = sum;
    return VKE_OK;
}
