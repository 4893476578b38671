// A problem, lowered: values made by functions and plain folds alone, with networks ordered and
// repeated subexpressions shared. Arguments come before their users.
#pragma once

#include "planner/labels.h"
#include "planner/plan.h"
#include "shaders/step.h"

// Where a value's elements are: a stride for each of its labels, in the order of the set.
struct placement {
    struct step_tensor tensor;
    const int64_t *strides;
};

struct value {
    struct node node; // of a kind that steps have; its arguments are values
    // The labels along which it varies, so none of extent 1 and none that is broadcast.
    struct label_set labels;
    struct placement placement; // of an operand, and of a stored value once it has been computed
    enum overlap overlap;
    bool is_stored;   // it has a step of its own, instead of being computed where it is used
    bool is_scaled;   // a term that the formula scales in parentheses
    bool is_spread;   // it ends in a fold, and its one reader's step spreads it
    int last_reader;  // the last stored value whose step needs it
    int reader_fold;  // the fold in whose body alone it is read, or 0
    bool is_join;     // it combines two terms of a network, and nothing is folded after that
    double step_work; // the multiply-adds of its step, if it has one
};

struct graph {
    struct arena *arena;
    const struct problem *problem;
    const struct plan_options *options;
    struct value *values;
    int count;
    int term_count;      // of all networks so far
    int root;            // has the result's type
    struct value result; // only its labels and placement, and the work of its step

    // Lowering takes the orders that are here, and adds the others in `order_arena`.
    struct orders *orders;
    struct arena *order_arena;
    bool refines_orders;
    int networks_met, path_used;

    int step_count;
    double multiply_adds;
    double largest_intermediate;      // elements, the result included
    double largest_bytes, live_bytes; // of the stored values: one, and the most alive at once
};

// graph.c: building values. Each function sets `*value` to the index of what it made.

// Normalises a tensor's axes into labels and a placement: diagonals and broadcasts become strides,
// and unit axes go.
vke_status graph_place(const struct graph *graph, const struct labelled_axis *axes, int axis_count,
                       struct step_tensor tensor, struct value *placed);
vke_status graph_add(struct graph *graph, struct value added, int *value);
vke_status graph_constant(struct graph *graph, enum value_type type, double number, int *value);
// Takes as many of the `arguments` as the function has.
vke_status graph_call(struct graph *graph, enum function_id function, enum value_type type,
                      const int arguments[], int *value);
// Does nothing if the value has the type already.
vke_status graph_cast(struct graph *graph, enum value_type type, int *value);
// Replaces `*value` by function(*value, other), promoting a real one of them to complex.
vke_status graph_combine(struct graph *graph, enum function_id function, int other, int *value);
// Replaces `*value` by its reduction, for any form but FORM_AVERAGED. `positions` is for
// FORM_RANKED.
vke_status graph_reduce(struct graph *graph, enum reduction_id reduction, struct label_set folded,
                        int positions, int *value);

// functions.c: these replace `*value` too. The exponent is not 0.
vke_status graph_reciprocal(struct graph *graph, int *value);
vke_status graph_whole_power(struct graph *graph, int64_t exponent, int *value);
// As graph_combine(), but a logsumexp's largest term is taken first, so that it may cancel.
vke_status graph_add_or_subtract(struct graph *graph, enum function_id function, int other,
                                 int *value);

// lower.c: fills in an empty graph whose arena, problem and options are set.
vke_status graph_lower(struct graph *graph);

// The terms of a network. A path counts the factors as the formula spells them, of which several
// may make one term.
struct terms {
    int *values, count;
    struct factors factors;
};

// network.c: reduces the combination of `terms` by the function that the reduction distributes
// over, two terms at a time and in a good order.
vke_status graph_contract(struct graph *graph, enum reduction_id reduction,
                          const struct terms *terms, struct label_set folded, int *value);

// fuse.c: decides which values are stored, and so where one step ends and the next begins.
vke_status graph_fuse(struct graph *graph);

// measure.c: fills in a fused graph's figures.
vke_status graph_measure(struct graph *graph);
// The multiply-adds of a value itself: 0 unless it is a fold or a join.
double value_work(const struct graph *graph, int index);
double value_bytes(const struct graph *graph, const struct value *value);

// plan.c: lowers, fuses and measures. A result without elements leaves the graph without steps.
vke_status graph_build(struct graph *graph);
// A sketch is not to be run, and has no launches for steps that are too large for the device.
vke_status graph_schedule(struct graph *graph, const struct capabilities *capabilities,
                          bool is_sketch, struct plan *plan);

static inline bool value_is_leaf(const struct value *value)
{
    return value->is_stored || value->node.kind == NODE_OPERAND;
}

// The root's step is the result's, unless it is stored.
static inline bool value_has_step(const struct graph *graph, int index)
{
    return graph->values[index].is_stored || index == graph->root;
}

// 0 if the value does not vary along the label. It has been placed.
static inline int64_t value_stride(const struct value *value, int label)
{
    int place = labels_find(value->labels, label);
    return place < 0 ? 0 : value->placement.strides[place];
}
