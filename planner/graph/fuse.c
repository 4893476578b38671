// Cuts the graph into steps. A value is computed inside the step that uses it, unless it is a fold
// that cannot be that step's own, would be computed many times over, or makes the step too large.
#include "planner/graph/building.h"
#include "planner/graph/sweeps.h"

#include "shaders/parts.h"

#include <stdlib.h>

enum {
    // A value is stored rather than computed this many times over, where it takes more instructions
    // than a store and a load cost...
    REPEATS_WORTH_STORING = 4,
    WEIGHT_WORTH_STORING = 16,
    // ...and its user is large enough to pay for another step.
    ELEMENTS_WORTH_A_STEP = 1 << 15,
    // A scaled factor is trivial, but costs as much as the product that it is in. Storing it costs
    // about as much as this many products.
    REPEATS_WORTH_SCALING_FIRST = 64,
    // A kernel computes any other function of one operand once for several products.
    REPEATS_WORTH_MAPPING_FIRST = 256,
    // A smaller mask stays in the cache, so the steps that share it do better to read it.
    LEAST_UNSTORED_MASK = 1 << 18,
};

enum { UNUSED = -1, SEVERAL = -2, MAX_LEAVES = STEP_MAX_TENSORS - 1, HANDOVER_SLOTS = 2 };

// What a step would have to hold to compute a value. `nodes` and `constants` may be overestimates.
struct cone {
    int leaves[NODE_MAX_ARGUMENTS * MAX_LEAVES], leaf_count;
    int nodes, constants, weight;
    double largest_leaf;
    bool looks_up; // for each of its elements
    bool has_data; // a leaf that is not positions
    bool has_mask; // a comparison of positions
    bool has_heavy_function;
};

struct notes {
    int users;
    // The stored value in whose finish this one is computed, or the fold in whose body it is.
    int host;
    bool is_in_body;
    bool is_compared;  // a mask is made of it
    bool ends_in_fold; // it could be the finish of a fold that nothing else uses
    bool has_fold;     // as a host: its finish has taken a fold
    double repeats;    // the most elements that any step which computes it goes through
    struct cone cone;
};

static double size_of(const struct graph *graph, struct label_set labels)
{
    return labels_size(labels, graph->problem->extents);
}

// The distinct arguments, so that a square counts its base once.
static int arguments_of(const struct value *value, int arguments[NODE_MAX_ARGUMENTS])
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

static bool fits_step(const struct cone *cone)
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

static struct cone cone_as_argument(const struct graph *graph, const struct notes *notes, int index)
{
    const struct value *value = &graph->values[index];
    if (!value_is_leaf(value))
        return notes[index].cone;
    return (struct cone){{index},
                         1,
                         .nodes = 1,
                         .largest_leaf = size_of(graph, value->labels),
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

static bool compares_positions(const struct value *value, const struct cone *cone)
{
    return function_compares(value->node.function) && cone->leaf_count > 0 && !cone->has_data;
}

// A tensor that both the body and the finish read takes two slots, so a body's leaves are marked.
static struct cone measure_cone(const struct graph *graph, const struct notes *notes, int index)
{
    const struct value *value = &graph->values[index];
    bool is_fold = value->node.kind == NODE_REDUCTION;
    struct cone cone = {.nodes = 1,
                        .constants = value->node.kind == NODE_CONSTANT,
                        .weight = node_weight(&value->node, true),
                        .looks_up = value->node.function == FUNCTION_LOOK_UP};
    cone.has_heavy_function = cone.weight >= WEIGHT_WORTH_STORING;
    int arguments[NODE_MAX_ARGUMENTS];
    for (int place = arguments_of(value, arguments) - 1; place >= 0; place--) {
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

static void survey(const struct graph *graph, struct notes *notes)
{
    int arguments[NODE_MAX_ARGUMENTS];
    notes[graph->root].users = 1;
    for (int index = graph->root; index >= 0; index--) {
        notes[index].host = UNUSED;
        if (graph->values[index].node.kind == NODE_RESULT)
            notes[index].users = 1;
        for (int place = arguments_of(&graph->values[index], arguments) - 1; place >= 0; place--)
            notes[arguments[place]].users += notes[index].users > 0;
    }
    for (int index = 0; index <= graph->root; index++) {
        const struct value *value = &graph->values[index];
        notes[index].cone = measure_cone(graph, notes, index);
        notes[index].ends_in_fold = value->node.kind == NODE_REDUCTION;
        // A value is stored before it enters another fold, which would only make it larger.
        if (functions[value->node.function].enters_fold)
            continue;
        for (int place = arguments_of(value, arguments) - 1; place >= 0; place--) {
            const struct value *argument = &graph->values[arguments[place]];
            notes[index].ends_in_fold |= notes[arguments[place]].ends_in_fold &&
                                         !argument->is_stored &&
                                         notes[arguments[place]].users == 1 &&
                                         argument->labels.count == value->labels.count &&
                                         argument->unfoldings.count == value->unfoldings.count;
        }
    }
}

// Whether a value is gathered for the root's own fold, along labels that this keeps. That step then
// gathers a block of rows at a time as it multiplies.
static bool gathers_in_blocks(const struct graph *graph, const struct notes *notes, int index)
{
    const struct notes *own = &notes[index];
    if (!own->cone.looks_up || !own->is_in_body || own->host < 0 ||
        notes[own->host].host != graph->root || graph->values[own->host].is_stored ||
        graph->values[own->host].order != ORDER_NONE)
        return false;
    struct label_set labels = graph->values[index].labels;
    bool has_rows = false;
    for (int place = 0; place < labels.count; place++)
        has_rows |= labels_contain(graph->values[own->host].labels, labels.labels[place]);
    return has_rows;
}

// Of one operand, as it lies or through a window. Positions stay in a step, which may then skip
// what they mask.
static bool maps_operand(const struct graph *graph, const struct value *value,
                         const struct cone *cone)
{
    if (cone->leaf_count > 1 || cone->leaves[0] < 0 || value->node.function == FUNCTION_CAST)
        return false;
    int operand = graph->values[cone->leaves[0]].read_of - 1;
    return operand >= 0 &&
           (graph->problem->operands[operand].bracket_count == 0 || value->unfoldings.count > 0);
}

// A step can tell what a mask hides only from the positions themselves, and a large mask is a
// matrix that is not to be stored.
static bool stays_with_mask(const struct notes *own, double size)
{
    return !own->cone.has_heavy_function &&
           (own->is_compared || (own->cone.has_mask && size >= LEAST_UNSTORED_MASK));
}

// Such as the weights of a distance, which its kernel takes only from memory.
static bool weighs_pairs_by_position(const struct notes *notes, const struct value *value,
                                     const struct notes *own)
{
    return !own->cone.has_data && !own->is_compared && type_is_real(value->node.type) &&
           own->host >= 0 && notes[own->host].cone.leaf_count > 2 &&
           notes[own->host].cone.largest_leaf * REPEATS_WORTH_STORING <= own->repeats;
}

static bool should_store(const struct graph *graph, const struct notes *notes, int index)
{
    const struct value *value = &graph->values[index];
    const struct notes *own = &notes[index];
    if (value->node.argument_count == 0)
        return false;
    double size = value_size(graph, value);
    if (own->ends_in_fold) {
        if (own->host == SEVERAL || own->is_in_body || notes[own->host].has_fold ||
            (value->unfoldings.count > 0 && own->repeats > size))
            return true;
        return step_result_of(graph, own->host)->labels.count != value->labels.count;
    }
    bool is_heavy = own->cone.weight >= WEIGHT_WORTH_STORING && !stays_with_mask(own, size);
    if (own->repeats < ELEMENTS_WORTH_A_STEP || own->cone.leaf_count == 0)
        return false;
    if (gathers_in_blocks(graph, notes, index))
        return false;
    if (own->host == SEVERAL && is_heavy && size <= own->cone.largest_leaf)
        return true;
    if (value->is_scaled && own->is_in_body && own->repeats >= size * REPEATS_WORTH_SCALING_FIRST)
        return true;
    if (own->is_in_body && own->repeats >= size * REPEATS_WORTH_MAPPING_FIRST &&
        ((value->is_factor && maps_operand(graph, value, &own->cone)) ||
         weighs_pairs_by_position(notes, value, own)))
        return true;
    // In a body, one tensor in the place of several is what lets a contraction kernel take it.
    return own->repeats >= size * REPEATS_WORTH_STORING &&
           (is_heavy || (own->is_in_body && own->cone.leaf_count > 1));
}

static void pass_to_arguments(const struct graph *graph, struct notes *notes, int index)
{
    const struct value *value = &graph->values[index];
    struct notes passed = notes[index];
    if (value->is_stored)
        passed = (struct notes){.host = index, .repeats = value_size(graph, value)};
    if (value->node.kind == NODE_REDUCTION) {
        notes[passed.host].has_fold = true;
        passed = (struct notes){.host = index,
                                .is_in_body = true,
                                .repeats = passed.repeats * value_folds_each(graph, value)};
    }
    for (int place = 0; place < value->node.argument_count; place++) {
        struct notes *argument = &notes[value->node.arguments[place]];
        argument->host =
            argument->host == UNUSED || argument->host == passed.host ? passed.host : SEVERAL;
        argument->is_in_body |= passed.is_in_body;
        argument->is_compared |=
            passed.is_compared || compares_positions(value, &notes[index].cone);
        if (argument->repeats < passed.repeats)
            argument->repeats = passed.repeats;
    }
}

// Stores arguments, the largest first, until the value fits in a step. Returns whether it had to.
static bool limit_cone(struct graph *graph, struct notes *notes, int index)
{
    const struct node *node = &graph->values[index].node;
    for (bool has_stored = false;; has_stored = true) {
        notes[index].cone = measure_cone(graph, notes, index);
        if (fits_step(&notes[index].cone))
            return has_stored;
        int largest = node->arguments[0];
        for (int place = 1; place < node->argument_count; place++)
            if (cone_as_argument(graph, notes, node->arguments[place]).nodes >
                cone_as_argument(graph, notes, largest).nodes)
                largest = node->arguments[place];
        graph->values[largest].is_stored = true;
    }
}

static double written_by(const struct graph *graph, int step)
{
    return size_of(graph, step_result_of(graph, step)->labels);
}

// `user` is the value with a step, or stands for the steps that it is computed in.
static void note_readers(const struct graph *graph, const struct value *user, struct value *value)
{
    if (value->last_reader < user->last_reader)
        value->last_reader = user->last_reader;
    if (value->heir == 0 || written_by(graph, user->heir) >= written_by(graph, value->heir))
        value->heir = user->heir;
    if (value->narrowest_reader == 0 ||
        written_by(graph, user->narrowest_reader) <= written_by(graph, value->narrowest_reader))
        value->narrowest_reader = user->narrowest_reader;
}

static void find_readers(struct graph *graph, const struct notes *notes)
{
    for (int index = graph->root; index >= 0; index--) {
        struct value *value = &graph->values[index];
        value->reader_fold =
            notes[index].is_in_body && notes[index].host > 0 ? notes[index].host : 0;
        const struct value own = {.last_reader = index, .heir = index, .narrowest_reader = index};
        for (int place = 0; notes[index].users > 0 && place < value->node.argument_count; place++)
            note_readers(graph, value_has_step(graph, index) ? &own : value,
                         &graph->values[value->node.arguments[place]]);
    }
}

vke_status graph_fuse(struct graph *graph)
{
    struct notes *notes = NULL;
    TRY(ARENA_NEW(graph->arena, notes, graph->count));
    survey(graph, notes);

    // The root is not stored like the others: its step writes the result, and may repeat the value
    // along labels that it lacks.
    notes[graph->root].host = graph->root;
    notes[graph->root].repeats = size_of(graph, graph->result.labels);
    for (int index = graph->root; index >= 0; index--) {
        struct value *value = &graph->values[index];
        value->is_stored =
            notes[index].users > 0 && (value->is_stored || should_store(graph, notes, index));
        if (notes[index].users > 0)
            pass_to_arguments(graph, notes, index);
    }
    // A value that is stored late is one more leaf for the users that were measured before.
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int index = 0; index <= graph->root; index++)
            has_changed |= notes[index].users > 0 && limit_cone(graph, notes, index);
    }
    int *users = NULL;
    TRY(ARENA_NEW(graph->arena, users, graph->count));
    for (int index = 0; index <= graph->root; index++)
        users[index] = notes[index].users;
    TRY(graph_merge(graph, users));
    if (graph->blocking.stays_whole) {
        TRY(graph_choose_blocks(graph));
        TRY(graph_order_sweeps(graph));
    }
    find_readers(graph, notes);
    return VKE_OK;
}
