// A scatter whose brackets have no indices, such as a transposed convolution or the gradient of a
// window, needs no list of cells. It gets an equation for each bracket instead.
#include "planner/graph/building.h"

#include "runtime/numbers.h"

enum {
    MOST_EQUATIONS = 3,
    LARGEST_FACTOR = 1 << 20,
    // The cells at which the borders of all brackets meet are stored unfolded, and cannot be cut.
    MOST_CORNER_BYTES = 32 * MIB,
};

// Gives the elements that are stored for one border of the bracket. That is 0 unless it has one
// label, or two of which one has the factor 1 or -1.
static double count_border_elements(const struct problem *problem, const struct bracket *bracket)
{
    int count = 0, units = 0;
    int64_t narrowest = INT64_MAX, widest = 0, taps = 1, lead_factor = 1;
    for (int index = 0; index < bracket->factor_count; index++) {
        int64_t factor = magnitude(bracket->factors[index].stride),
                extent = problem->extents[bracket->factors[index].label];
        if (extent == 1)
            continue;
        if (factor == 0 || factor > LARGEST_FACTOR)
            return 0;
        count++;
        units += factor == 1;
        taps = factor * extent < narrowest ? extent : taps;
        lead_factor = factor * extent >= widest ? factor : lead_factor;
        narrowest = smaller(narrowest, factor * extent);
        widest = larger(widest, factor * extent);
    }
    if (count == 2 && units > 0)
        return 2 * (double)divide_up(narrowest, lead_factor) * (double)divide_up(taps, lead_factor);
    return count == 1;
}

static bool drops_what_strays(const struct problem *problem, const struct bracket *bracket)
{
    return bracket->border == BORDER_NUMBER || bracket->border == BORDER_DROP ||
           bracket_stays_within(problem, bracket);
}

// Each label of the brackets must be folded, and be in only one of them.
bool scatter_has_equations(const struct problem *problem, const struct value *scatter)
{
    int labels = 0;
    double corner = type_facts[scatter->node.type].bytes;
    for (const struct bracket *bracket = scatter->brackets;
         bracket < scatter->brackets + scatter->bracket_count; bracket++) {
        if (bracket->index_count > 0 || !bracket_is_narrow(problem, bracket) ||
            problem->positions[bracket->positions].is_moved ||
            !drops_what_strays(problem, bracket) || !labels_contain(scatter->onto, bracket->label))
            return false;
        corner *= count_border_elements(problem, bracket);
        for (int index = 0; index < bracket->factor_count; index++)
            labels += problem->extents[bracket->factors[index].label] > 1;
    }
    return scatter->onto.count <= MOST_EQUATIONS && scatter->node.folded.count == labels &&
           corner > 0 && corner <= MOST_CORNER_BYTES;
}

static vke_status write_equation(const struct graph *graph, const struct bracket *bracket,
                                 struct value *equation)
{
    struct labelled_axis *axes = NULL;
    TRY(ARENA_NEW(graph->arena, axes, bracket->factor_count + 1));
    for (int index = 0; index < bracket->factor_count; index++)
        axes[index] = bracket->factors[index];
    axes[bracket->factor_count] = (struct labelled_axis){bracket->label, -1};
    equation->node = (struct node){NODE_OPERAND, TYPE_POSITION};
    return graph_place(
        graph, axes, bracket->factor_count + 1,
        (struct step_tensor){TYPE_POSITION, STORAGE_OWN_POSITIONS, bracket->constant}, equation);
}

// What is scattered is often a fold of the same kind, as over a convolution's channels. Folding it
// along with the scatter spares storing it, which takes a multiple of the result.
static vke_status take_in_fold(const struct graph *graph, struct value *scatter)
{
    const struct value *inner = &graph->values[scatter->node.arguments[0]];
    // A fold may bind its own copy of a label that the scatter keeps.
    struct label_set lacked, unshared;
    TRY(labels_without(graph->arena, inner->node.folded, scatter->labels, &unshared));
    TRY(labels_without(graph->arena, scatter->node.folded, inner->labels, &lacked));
    if (inner->node.kind != NODE_REDUCTION || inner->order != ORDER_NONE ||
        inner->node.reduction != scatter->node.reduction || lacked.count > 0 ||
        unshared.count < inner->node.folded.count)
        return VKE_OK;
    scatter->node.arguments[0] = inner->node.arguments[0];
    return labels_union(graph->arena, scatter->node.folded, inner->node.folded,
                        &scatter->node.folded);
}

vke_status graph_write_equations(struct graph *graph)
{
    for (struct value *value = graph->values; value < graph->values + graph->count; value++) {
        if (value->bracket_count == 0 || reductions[value->node.reduction].form != FORM_PLAIN ||
            value->node.reduction >= NAMED_FOLD_COUNT ||
            !scatter_has_equations(graph->problem, value))
            continue;
        struct value *equations = NULL;
        TRY(ARENA_NEW(graph->arena, equations, value->bracket_count));
        for (int number = 0; number < value->bracket_count; number++)
            TRY(write_equation(graph, &value->brackets[number], &equations[number]));
        value->equations = equations;
        value->node.argument_count = 1;
        TRY(take_in_fold(graph, value));
    }
    return VKE_OK;
}
