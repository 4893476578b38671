#include "planner/graph/cones.h"

#include "shaders/parts.h"

#include <stdlib.h>

enum { HANDOVER_SLOTS = 2 };

int distinct_arguments(const struct value *value, int arguments[NODE_MAX_ARGUMENTS])
{
    int count = 0;
    for (int place = 0; place < value->node.argument_count; place++) {
        int argument = value->node.arguments[place];
        if (count == 0 || (argument != arguments[0] && argument != arguments[count - 1]))
            arguments[count++] = argument;
    }
    return count;
}

static bool has_leaf(const struct cone *cone, int leaf)
{
    for (int index = 0; index < cone->leaf_count; index++)
        if (cone->leaves[index] == leaf)
            return true;
    return false;
}

bool cone_fits_step(const struct cone *cone)
{
    return cone->leaf_count <= MAX_LEAVES && cone->nodes < STEP_MAX_NODES &&
           cone->constants <= STEP_MAX_CONSTANTS;
}

static void add_leaf(struct cone *cone, int leaf)
{
    if (!has_leaf(cone, leaf) &&
        cone->leaf_count < (int)(sizeof cone->leaves / sizeof *cone->leaves))
        cone->leaves[cone->leaf_count++] = leaf;
}

struct cone cone_as_argument(const struct graph *graph, const struct notes *notes, int index)
{
    const struct value *value = &graph->values[index];
    if (!value_is_leaf(value))
        return notes[index].cone;
    return (struct cone){{index},
                         1,
                         .nodes = 1,
                         .largest_leaf = labels_size(value->labels, graph->problem->extents),
                         .has_data =
                             value->is_stored || tensor_has_memory(&value->placement.tensor)};
}

// Whether an argument that its user repeats is not computed again each time: a row's total, or what
// is heavy enough to be stored.
static bool is_made_once(const struct graph *graph, const struct notes *notes, int argument,
                         const struct value *user)
{
    struct label_set labels = graph->values[argument].labels;
    if (notes[argument].ends_in_fold)
        return labels.count != user->labels.count;
    return notes[argument].cone.weight >= WEIGHT_WORTH_STORING &&
           value_size(graph, user) >=
               value_size(graph, &graph->values[argument]) * REPEATS_WORTH_STORING;
}

bool compares_positions(const struct value *value, const struct cone *cone)
{
    return function_compares(value->node.function) && cone->leaf_count > 0 && !cone->has_data;
}

// A tensor that both the body and the finish read takes two slots, so a body's leaves are marked.
struct cone cone_measure(const struct graph *graph, const struct notes *notes, int index)
{
    const struct value *value = &graph->values[index];
    bool is_fold = value->node.kind == NODE_REDUCTION;
    struct cone cone = {.nodes = 1,
                        .constants = value->node.kind == NODE_CONSTANT,
                        .weight = node_weight(&value->node, true),
                        .looks_up = value->node.function == FUNCTION_LOOK_UP};
    cone.has_heavy_function = cone.weight >= WEIGHT_WORTH_STORING;
    int arguments[NODE_MAX_ARGUMENTS];
    for (int place = distinct_arguments(value, arguments) - 1; place >= 0; place--) {
        struct cone part = cone_as_argument(graph, notes, arguments[place]);
        for (int leaf = 0; leaf < part.leaf_count; leaf++)
            add_leaf(&cone, is_fold ? -1 - abs(part.leaves[leaf]) : part.leaves[leaf]);
        // The caps keep sums from overflowing before the cones are cut down to size.
        cone.nodes += part.nodes > STEP_MAX_NODES ? STEP_MAX_NODES : part.nodes;
        cone.constants += part.constants > STEP_MAX_NODES ? STEP_MAX_NODES : part.constants;
        if (!is_made_once(graph, notes, arguments[place], value)) {
            cone.weight += part.weight > WEIGHT_WORTH_STORING ? WEIGHT_WORTH_STORING : part.weight;
            cone.has_heavy_function |= part.has_heavy_function;
        }
        cone.has_data |= part.has_data;
        cone.has_mask |= part.has_mask;
        cone.looks_up |= part.looks_up && !is_fold;
        if (cone.largest_leaf < part.largest_leaf)
            cone.largest_leaf = part.largest_leaf;
    }
    cone.has_mask |= compares_positions(value, &cone);
    // A split fold hands its partial results over in a slot.
    if (is_fold && cone.leaf_count == 0)
        add_leaf(&cone, -1);
    // So do a scan and a scatter, in further ones, and they add to the finish. An
    // equation takes a slot too.
    bool hands_over = value->order == ORDER_SCAN || value->order == ORDER_SCATTER;
    int slots = value->equations ? value->onto.count : hands_over ? HANDOVER_SLOTS : 0;
    for (int slot = 0; slot < slots; slot++) {
        add_leaf(&cone, INT32_MIN / 2 - slot);
        cone.nodes += JOINING_NODES;
    }
    cone.constants += value->order == ORDER_SCATTER;
    return cone;
}
