#include "planner/graph/pairs.h"

#include <math.h>

enum {
    MOST_NODES = 256, // a longer formula is left as it is, which bounds the recursion of factoring
    LEAST_ELEMENTS = 1 << 16,
};

static bool is_elementwise(const struct lowering *lowering, const struct node *node)
{
    return (node->kind == NODE_FUNCTION || node->kind == NODE_WHOLE_POWER) &&
           !is_trivial(lowering, node);
}

void note_source(struct lowering *lowering, int index)
{
    const struct node *node = &lowering->nodes[index];
    double *size = &lowering->lowered[index].source_size;
    *size = is_elementwise(lowering, node) ? 1 : size_of_node(lowering, index);
    for (int place = 0; is_elementwise(lowering, node) && place < node->argument_count; place++)
        *size = fmax(*size, lowered_of(lowering, node->arguments[place])->source_size);
}

bool may_be_factored(const struct problem *problem, double size)
{
    // The derivatives of these forms differ where the values do not, as that of a root at 0 does.
    // A stripped exponent takes numbers far beyond any range that is known here.
    return !problem->gradient_of && !problem->strips_exponent &&
           problem->formula.count <= MOST_NODES && size >= LEAST_ELEMENTS;
}

bool is_over_pairs(const struct lowering *lowering, int index)
{
    double size = size_of_node(lowering, index);
    return type_is_real(lowering->nodes[index].type) && may_be_factored(lowering->problem, size) &&
           is_narrow_in(lowered_of(lowering, index)->source_size, size);
}

// The most elements that one of the factors has.
// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it
static double widest_factor(const struct graph *graph, int value, int depth)
{
    const struct value *own = &graph->values[value];
    return !own->is_loose_product || depth == 0
               ? size_of_value(graph, value)
               : fmax(widest_factor(graph, own->node.arguments[0], depth - 1),
                      widest_factor(graph, own->node.arguments[1], depth - 1));
}

bool has_narrow_factors(const struct graph *graph, int value, double size)
{
    return is_narrow_in(widest_factor(graph, value, MOST_LOOSE_FACTORS), size);
}

vke_status know_magnitudes(struct lowering *lowering)
{
    struct graph *graph = lowering->graph;
    return lowering->magnitudes ? VKE_OK
                                : find_magnitudes(graph->arena, lowering->problem,
                                                  graph->moderation, &lowering->magnitudes);
}

bool stays_finite(const struct lowering *lowering, int index, int whole)
{
    const struct magnitudes *own = &lowering->magnitudes[index];
    return isfinite(bounds_magnitude(own->bounds)) &&
           own->most * size_of_node(lowering, whole) <= normal_limit(lowering->nodes[index].type);
}

bool magnitudes_allow(struct lowering *lowering, bool holds, int index, int weight, int correcting)
{
    double size = holds ? 0 : size_of_node(lowering, index);
    lowering->graph->forgone.instructions += size * weight;
    lowering->graph->forgone.correcting += size * correcting;
    return holds;
}

vke_status multiply_factors(struct graph *graph, int other, bool is_loose, int *value)
{
    TRY(graph_combine(graph, FUNCTION_MULTIPLY, other, value));
    graph->values[*value].is_loose_product = is_loose;
    return VKE_OK;
}
