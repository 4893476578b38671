// A fold that is far larger than what it is made of, such as the scores of attention, is not stored
// by a forward pass: it is nested in the one step that reads it. A backward pass reads it in
// several, and so does a formula that folds it both by rows and by columns.
//
// Where slicing can make it small, those steps share each slice of it, which takes the least work.
// Otherwise each gets a copy of its own here, so that it is nested again.
#include "planner/gradient/derivatives.h"
#include "planner/graph/building.h"
#include "planner/graph/remaking.h"

// With fewer elements, storing it costs less than the shaders that would not.
enum { LEAST_RECOMPUTED = 1 << 15 };

struct notes {
    bool is_wide;     // it is such a fold, or is computed from one element by element
    bool is_compared; // for equality with a maximum, which another kernel's bits could miss
    bool has_extreme; // it is computed from a largest or smallest element of a wide value
    double sources;   // the elements of the largest operand or fold that it is computed from
    int copied_for;   // the reader that its latest copy is for
};

// Whether the derivative finds elements again by their bits. A top k keeps their positions instead.
static bool compares_elements(enum reduction_id reduction)
{
    return reduction == REDUCTION_TIES || reduction == REDUCTION_LOG_TIES ||
           reduction == REDUCTION_NANMAX || reduction == REDUCTION_NANMIN ||
           (reduction_derivatives[reduction].moves && reduction != REDUCTION_TOPK);
}

static void find_compared(const struct graph *graph, struct notes *notes)
{
    for (int index = graph->count - 1; index >= 0; index--) {
        const struct node *node = &graph->values[index].node;
        for (int place = 0; place < node->argument_count; place++)
            notes[node->arguments[place]].is_compared |= node->kind == NODE_REDUCTION
                                                             ? compares_elements(node->reduction)
                                                             : notes[index].is_compared;
    }
}

// Returns whether there is any.
static bool find_wide(const struct graph *graph, struct notes *notes)
{
    bool is_found = false;
    for (int index = 0; index < graph->count; index++) {
        const struct value *value = &graph->values[index];
        struct notes *own = &notes[index];
        for (int place = 0; place < value->node.argument_count; place++) {
            const struct notes *argument = &notes[value->node.arguments[place]];
            own->is_wide |= argument->is_wide;
            own->sources = own->sources > argument->sources ? own->sources : argument->sources;
        }
        double size = labels_least_size(graph->problem, value->labels, graph->problem->stays_whole);
        // Only a fold of one label can be nested, and not within another.
        if (value->node.kind == NODE_REDUCTION)
            own->is_wide = !own->is_wide && !value->is_partial && !own->is_compared &&
                           value->order == ORDER_NONE && value->node.folded.count == 1 &&
                           size >= LEAST_RECOMPUTED && size > 2 * own->sources;
        if (value->node.kind == NODE_REDUCTION || value->node.kind == NODE_OPERAND)
            own->sources = size;
        own->is_wide &=
            !value->is_stored && value->node.kind != NODE_RESULT && index != graph->root;
        is_found |= own->is_wide;
    }
    return is_found;
}

static bool only_accumulates(const struct reduction *row)
{
    bool is_plain = row->form == FORM_PLAIN || row->form == FORM_AVERAGED;
    return row->form == FORM_SQUARED || row->form == FORM_CENTRED ||
           (is_plain && (row->combine == FUNCTION_ADD || row->combine == FUNCTION_MULTIPLY));
}

// Copies may differ in their last bits. A formula could tell, if it takes an extreme of one back to
// the elements of another, or sets two extremes against each other.
static bool could_tell_copies_apart(const struct graph *graph, struct notes *notes)
{
    for (int index = 0; index < graph->count; index++) {
        const struct node *node = &graph->values[index].node;
        int wide = 0, extremes = 0;
        for (int place = 0; place < node->argument_count; place++) {
            wide += notes[node->arguments[place]].is_wide;
            extremes += notes[node->arguments[place]].has_extreme;
        }
        bool joins = node->function == FUNCTION_ADD || node->function == FUNCTION_MULTIPLY ||
                     node->function == FUNCTION_MAXIMUM || node->function == FUNCTION_MINIMUM;
        if (extremes > 0 && (wide > 0 || (extremes > 1 && !joins)))
            return true;
        notes[index].has_extreme =
            extremes > 0 || (wide > 0 && node->kind == NODE_REDUCTION &&
                             !only_accumulates(&reductions[node->reduction]));
    }
    return false;
}

// Copies the wide values that `reader` needs. `list` has room for all values.
static vke_status copy_for(struct remaking *remaking, struct notes *notes, int reader, int *list)
{
    int count = 0;
    for (int next = -1; next < count; next++) {
        const struct node *node = &remaking->old[next < 0 ? reader : list[next]].node;
        for (int place = 0; place < node->argument_count; place++) {
            struct notes *argument = &notes[node->arguments[place]];
            if (argument->is_wide && argument->copied_for != reader)
                list[count++] = node->arguments[place];
            argument->copied_for = reader;
        }
    }
    labels_from(list, count); // sorts them, so that arguments come before their users
    for (int index = 0; index < count; index++)
        TRY(remaking_copy(remaking, list[index]));
    return VKE_OK;
}

vke_status graph_recompute(struct graph *graph)
{
    struct remaking remaking;
    struct notes *notes = NULL;
    int *list = NULL;
    TRY(ARENA_NEW(graph->arena, notes, graph->count));
    find_compared(graph, notes);
    if (!find_wide(graph, notes) ||
        (!graph->problem->gradient_of && could_tell_copies_apart(graph, notes)))
        return VKE_OK;
    TRY(ARENA_NEW(graph->arena, list, graph->count));
    TRY(remaking_start(graph, &remaking));
    for (int index = 0; index < remaking.old_count; index++) {
        if (notes[index].is_wide)
            continue;
        TRY(copy_for(&remaking, notes, index, list));
        TRY(remaking_copy(&remaking, index));
    }
    graph->root = remaking.moved[graph->root];
    graph->has_copies = true;
    return VKE_OK;
}
