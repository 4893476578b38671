#include "planner/graph/graph.h"

// Returns the place of an inner value that is new, or -1.
static int add_inner(struct landmarks *landmarks, int value)
{
    for (int place = 0; place < landmarks->inner_count; place++)
        if (landmarks->inner[place] == value)
            return -1;
    if (landmarks->inner_count > STEP_MAX_INNER)
        return -1;
    landmarks->inner[landmarks->inner_count] = value;
    return landmarks->inner_count++;
}

// `fold` receives the fold that the value in hand may end in.
// NOLINTNEXTLINE(misc-no-recursion): bounded by STEP_MAX_NODES for each region
static void visit(const struct graph *graph, int index, struct landmarks *landmarks, int *fold)
{
    const struct value *value = &graph->values[index];
    const int *arguments = value->node.arguments;
    if (value->is_inner) {
        int place = add_inner(landmarks, index);
        if (place < 0)
            return;
        fold = &landmarks->inner_folds[place];
    }
    if (value->node.kind == NODE_REDUCTION)
        *fold = index;
    if (value->is_broadcast)
        landmarks->row = index;
    if (value->is_weight)
        landmarks->weight = index;
    // A weight's first argument is its row's total, which the step keeps itself.
    for (int place = value->is_weight; place < value->node.argument_count; place++)
        if (!value_is_leaf(&graph->values[arguments[place]]) &&
            (place == 0 || arguments[place] != arguments[place - 1]))
            visit(graph, arguments[place], landmarks, fold);
}

static void exchange(int *one, int *other)
{
    int kept = *one;
    *one = *other;
    *other = kept;
}

struct landmarks graph_landmarks(const struct graph *graph, int value, bool is_own)
{
    struct landmarks landmarks = {-1, -1, -1};
    if (is_own || !value_is_leaf(&graph->values[value]))
        visit(graph, value, &landmarks, &landmarks.fold);
    for (int last = 1; last < landmarks.inner_count; last++) {
        for (int place = last; place > 0 && landmarks.inner[place] < landmarks.inner[place - 1];
             place--) {
            exchange(&landmarks.inner[place], &landmarks.inner[place - 1]);
            exchange(&landmarks.inner_folds[place], &landmarks.inner_folds[place - 1]);
        }
    }
    return landmarks;
}

// A sort may have the labels of what it sorts, but is never a link of a chain.
bool landmarks_are_nested(const struct graph *graph, const struct landmarks *landmarks)
{
    if (landmarks->inner_count == 0)
        return false;
    const struct value *fold = &graph->values[landmarks->fold];
    return fold->order != ORDER_NONE ||
           !labels_equal(graph->values[landmarks->inner[0]].labels, fold->labels);
}
