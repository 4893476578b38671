// Cuts the graph into steps. A value is computed inside the step that uses it, unless it is a fold
// that cannot be that step's own, would be computed many times over, or makes the step too large.
#include "planner/graph/building.h"
#include "planner/graph/cones.h"
#include "planner/graph/sweeps.h"

enum {
    // A value is stored only if its user is large enough to pay for another step.
    ELEMENTS_WORTH_A_STEP = 1 << 15,
    // A scaled factor is trivial, but costs as much as the product that it is in. Storing it costs
    // about as much as this many products.
    REPEATS_WORTH_SCALING_FIRST = 64,
    // A kernel computes any other function of one operand once for several products.
    REPEATS_WORTH_MAPPING_FIRST = 256,
    // A smaller mask stays in the cache, so the steps that share it do better to read it.
    LEAST_UNSTORED_MASK = 1 << 18,
};

static double size_of(const struct graph *graph, struct label_set labels)
{
    return labels_size(labels, graph->problem->extents);
}

static void survey(const struct graph *graph, struct notes *notes)
{
    int arguments[NODE_MAX_ARGUMENTS];
    notes[graph->root].users = 1;
    for (int index = graph->root; index >= 0; index--) {
        notes[index].host = UNUSED;
        if (graph->values[index].node.kind == NODE_RESULT)
            notes[index].users = 1;
        for (int place = distinct_arguments(&graph->values[index], arguments) - 1; place >= 0;
             place--)
            notes[arguments[place]].users += notes[index].users > 0;
    }
    for (int index = 0; index <= graph->root; index++) {
        const struct value *value = &graph->values[index];
        notes[index].cone = cone_measure(graph, notes, index);
        notes[index].ends_in_fold = value->node.kind == NODE_REDUCTION;
        // A value is stored before it enters another fold, which would only make it larger.
        if (functions[value->node.function].enters_fold)
            continue;
        for (int place = distinct_arguments(value, arguments) - 1; place >= 0; place--) {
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
    return labels_meet(graph->values[index].labels, graph->values[own->host].labels);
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
        notes[index].cone = cone_measure(graph, notes, index);
        if (cone_fits_step(&notes[index].cone))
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
