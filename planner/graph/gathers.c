// A fold or a costly function of gathered rows, as the product in `[@c]d,df,e->ef`, is computed
// once for each row of the operand and looked up, where the indices name each row several times.
#include "planner/graph/remaking.h"
#include "planner/graph/tables.h"

#include <math.h>

enum {
    LEAST_REPEATS = 2,
    LEAST_WEIGHT = 20,     // of a function that takes longer than storing its value
    LEAST_WORK = 1 << 18,  // which pays for the further step
    SMALL_TABLE = 1 << 21, // elements; a larger one may be twice what it is made of
};

// The one bracket of an operand, and those of its labels that the operand lacks otherwise.
struct gather {
    int operand;
    const struct bracket *bracket;
    struct label_set labels;
    double repeats;
};

struct notes {
    const struct gather *gather; // through which alone it varies along those labels, or null
    double work;                 // of the folds and costly functions that give its elements
    double largest_source;
    // It is needed as it was, or for each row of the operand. One that is looked up is both.
    bool is_kept, is_by_rows, is_looked_up;
    int by_rows;
};

static vke_status note_read(const struct graph *graph, const struct value *value, struct notes *own)
{
    const struct problem *problem = graph->problem;
    const struct problem_tensor *operand = &problem->operands[value->read_of - 1];
    struct gather gather = {value->read_of - 1, operand->brackets};
    own->largest_source = problem_tensor_size(problem, operand);
    if (operand->bracket_count != 1 || gather.bracket->index_count == 0 ||
        gather.bracket->border == BORDER_NUMBER || !bracket_is_narrow(problem, gather.bracket) ||
        problem->extents[gather.bracket->label] < 2)
        return VKE_OK;
    gather.labels = gather.bracket->labels;
    for (int axis = 0; axis < operand->axis_count; axis++)
        TRY(labels_without(graph->arena, gather.labels,
                           (struct label_set){&operand->axes[axis].label, 1}, &gather.labels));
    gather.repeats = labels_size(gather.labels, problem->extents) /
                     (double)problem->extents[gather.bracket->label];
    struct gather *copy = NULL;
    if (gather.repeats >= LEAST_REPEATS)
        TRY(ARENA_COPY(graph->arena, copy, &gather, 1));
    own->gather = copy;
    return VKE_OK;
}

static bool keeps_gather(const struct graph *graph, const struct notes *notes,
                         const struct value *value, const struct gather *gather)
{
    bool keeps = !value->is_table && value->order == ORDER_NONE &&
                 value->node.kind != NODE_RESULT &&
                 !labels_meet(value->node.folded, gather->bracket->labels) &&
                 !labels_contain(value->labels, gather->bracket->label) &&
                 !labels_contain(value->node.folded, gather->bracket->label);
    for (int place = 0; place < value->node.argument_count; place++) {
        int argument = value->node.arguments[place];
        keeps &= !graph->values[argument].is_table &&
                 (notes[argument].gather == gather ||
                  !labels_meet(graph->values[argument].labels, gather->labels));
    }
    return keeps;
}

static void note_computed(const struct graph *graph, struct notes *notes, int index)
{
    const struct value *value = &graph->values[index];
    struct notes *own = &notes[index];
    int weight = node_weight(&value->node, true);
    double each = value->node.kind == NODE_REDUCTION ? value_folds_each(graph, value)
                  : weight >= LEAST_WEIGHT           ? weight
                                                     : 0;
    own->work = each * labels_size(value->labels, graph->problem->extents);
    for (int place = 0; place < value->node.argument_count; place++) {
        int argument = value->node.arguments[place];
        const struct notes *given = &notes[argument];
        own->largest_source = fmax(own->largest_source, given->largest_source);
        if (given->gather && keeps_gather(graph, notes, value, given->gather))
            own->gather = given->gather;
        // What repeats it along a further label is better done after the look-up.
        if (given->gather &&
            (each > 0 || labels_equal(graph->values[argument].labels, value->labels)))
            own->work += given->work;
    }
}

static bool is_worth_a_table(const struct graph *graph, const struct value *value,
                             const struct notes *own)
{
    return own->gather && own->work >= LEAST_WORK && (int)value->node.type < DTYPE_COUNT &&
           type_facts[value->node.type].loaded == value->node.type &&
           labels_size(value->labels, graph->problem->extents) / own->gather->repeats <=
               fmax(2 * own->largest_source, SMALL_TABLE);
}

// Returns whether any value is to be looked up. None is if a fold would then be computed in both
// ways, whose last bits may differ.
static bool mark_needs(const struct graph *graph, struct notes *notes)
{
    bool has_table = false;
    for (int index = graph->root; index >= 0; index--) {
        const struct value *value = &graph->values[index];
        struct notes *own = &notes[index];
        own->is_kept |= index == graph->root || value->node.kind == NODE_RESULT;
        has_table |= own->is_looked_up = own->is_kept && is_worth_a_table(graph, value, own);
        own->is_by_rows |= own->is_looked_up;
        bool is_as_it_was = own->is_kept && !own->is_looked_up;
        if (is_as_it_was && own->is_by_rows && value->node.kind == NODE_REDUCTION)
            return false;
        for (int place = 0; place < value->node.argument_count; place++) {
            struct notes *argument = &notes[value->node.arguments[place]];
            bool passes_rows = own->is_by_rows && value->read_of == 0;
            argument->is_by_rows |= passes_rows && argument->gather == own->gather;
            argument->is_kept |= is_as_it_was || (passes_rows && argument->gather != own->gather);
        }
    }
    return has_table;
}

static vke_status add_by_rows(const struct remaking *remaking, struct notes *notes, int index)
{
    struct graph *graph = remaking->graph;
    struct notes *own = &notes[index];
    struct value copy = remaking->old[index];
    if (copy.read_of > 0)
        return graph_unbracketed(graph, own->gather->operand, copy.node.type, &own->by_rows);
    for (int place = 0; place < copy.node.argument_count; place++) {
        int argument = copy.node.arguments[place];
        copy.node.arguments[place] = notes[argument].gather == own->gather
                                         ? notes[argument].by_rows
                                         : remaking->moved[argument];
    }
    TRY(labels_without(graph->arena, copy.labels, own->gather->labels, &copy.labels));
    return graph_add(graph, copy, &own->by_rows);
}

static vke_status add_look_up(struct graph *graph, const struct notes *own, int *value)
{
    int cells = 0;
    TRY(graph_locate(graph, own->gather->bracket, &cells, &(int){0}));
    TRY(graph_cast(graph, TYPE_I32, &cells));
    *value = own->by_rows;
    return graph_look_up(graph, (struct label_set){&own->gather->bracket->label, 1}, cells, value);
}

vke_status graph_gather_late(struct graph *graph)
{
    const struct problem *problem = graph->problem;
    struct notes *notes = NULL;
    TRY(ARENA_NEW(graph->arena, notes, graph->count));
    for (int index = 0; index <= graph->root; index++) {
        if (graph->values[index].read_of > 0)
            TRY(note_read(graph, &graph->values[index], &notes[index]));
        else
            note_computed(graph, notes, index);
    }
    if (!mark_needs(graph, notes))
        return VKE_OK;
    struct remaking remaking;
    TRY(remaking_start(graph, &remaking));
    TRY(ARENA_NEW(graph->arena, graph->tensor_values,
                  problem->operand_count + problem->positions_count));
    for (int index = 0; index <= graph->root; index++) {
        if (notes[index].is_by_rows)
            TRY(add_by_rows(&remaking, notes, index));
        if (notes[index].is_looked_up)
            TRY(add_look_up(graph, &notes[index], &remaking.moved[index]));
        else if (notes[index].is_kept)
            TRY(remaking_copy(&remaking, index));
    }
    graph->root = remaking.moved[graph->root];
    return VKE_OK;
}
