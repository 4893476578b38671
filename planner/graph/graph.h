// In: a problem. Out: its graph, of values made by functions and plain folds alone, with networks
// ordered, repeated subexpressions shared, and the values marked that get a step of their own.
// Arguments come before their users. No device is known here.
//
// Of several results, each that has elements is a NODE_RESULT with that result's labels and
// placement. The last of them is the root, and the others are stored.
#pragma once

#include "planner/magnitudes.h"
#include "planner/order/order.h"
#include "shaders/step.h"

// Where a value's elements are: a stride for each of its labels, in the order of the set.
struct placement {
    struct step_tensor tensor;
    const int64_t *strides;
};

// So many positions of a label at a time; see sweeps.h.
struct block {
    int label;
    int64_t rows;
};

// The steps from place `first` up to `end` of an order run for each block.
struct sweep {
    int first, end;
    struct block block;
};

// Steps by their numbers, as they run. One that writes blocks may come more than once.
struct step_order {
    int *steps, count;
    struct sweep *sweeps;
    int sweep_count;
};

// Asks for blocks, where values would take more than `room` bytes however they are sliced.
struct blocking {
    const bool *stays_whole; // for each label, or null for no blocks
    double room;
};

// The brackets of a window whose labels a value varies along only through their positions, as
// `relu(a)` does along x and u for `[x+u]`. It then has an element for each position.
enum { MOST_UNFOLDINGS = 3 };
struct unfoldings {
    int count;
    const struct bracket *each[MOST_UNFOLDINGS];
};

struct value {
    struct node
        node; // a reduction, a result, or of a kind that steps have; its arguments are values
    // The labels along which it varies, so none of extent 1 and none that is broadcast.
    struct label_set labels;
    struct placement placement; // of an operand, and of a stored value once it has its step
    enum overlap overlap;
    bool is_stored;        // it has a step of its own, instead of being computed where it is used
    bool is_scaled;        // a factor that is cheap, but better made once, as one in parentheses is
    bool is_factor;        // a network combines it with another term
    bool is_loose_product; // its factors may be terms of their own under a sum; see factoring.c
    bool is_broadcast;     // it ends in a fold, and its one reader's step is a STEP_BROADCAST
    bool is_inner;         // it ends in a fold, which is an inner fold of its one reader's step
    bool is_weight;        // the softmax of such a value, which that step takes as it goes
    bool is_partial;       // a network has it on the way to its result
    bool hides_zero_sign;  // no result depends on the signs of its zeros
    int last_reader;       // the last stored value whose step needs it
    // The values whose steps need it and give the most elements, and the fewest.
    int heir, narrowest_reader;
    int reader_fold;    // the fold in whose body alone it is read, or 0
    bool is_join;       // it combines two terms of a network, and nothing is folded after that
    bool is_in_network; // a network made it, and it is not that network's result
    bool has_window;    // an operand whose brackets are left to its steps; see steps/windows.h
    // A fold with an order gives the labels `onto`, even those that it folds. A scatter's second
    // argument is each element's cell: its row-major place along them, or else their size.
    enum placing order;
    struct label_set onto;
    // Of a scatter that a tensor's brackets direct. Once it has an equation for each of them, as in
    // `struct step`, it has no second argument.
    int bracket_count;
    const struct bracket *brackets;
    const struct value *equations;
    struct unfoldings unfoldings;
    bool is_reversed; // a scan that runs from the end
    // It is stored with the labels `onto` slowest, and only FUNCTION_LOOK_UP moves along those.
    bool is_table;
    int read_of;               // the operand whose elements it has, through any brackets, plus one
    const struct block *block; // of a stored value that is never whole
    int sweep_count;           // how often such a one is computed
    double step_work;          // the multiply-adds of its step, if it has one
};

// The bytes of the stored values: one, and the most alive at once.
struct stored_memory {
    double largest, live;
};

// The instructions that more moderate operands might save, and the further ones on a device that
// does not divide exactly.
struct forgone {
    double instructions, correcting;
};

struct graph {
    struct arena *arena;
    const struct problem *problem;
    const struct order_options *options;
    struct watch *watch;
    struct value *values;
    int count;
    int *tensor_values;  // for each operand and then each of the positions, its value plus one
    int term_count;      // of all networks so far
    int root;            // has the result's type
    struct value result; // only its labels and placement, and the work of its step

    // Lowering takes the orders that are here, and adds the others in `order_arena`.
    struct orders *orders;
    struct arena *order_arena;
    bool refines_orders;
    int networks_met, path_used;

    double operand_magnitude;     // that its steps may take the real operands to be within, or 0
    struct moderation moderation; // that lowering may assume
    struct forgone forgone;
    bool has_copies; // of folds, which graph_recompute() has made
    struct blocking blocking;
    struct step_order order; // empty unless there are sweeps

    int step_count;
    double multiply_adds;
    double largest_intermediate; // elements, the result included
    struct stored_memory memory;
};

// Fills in a graph whose arena, problem, options and orders are set. Results without elements
// leave it without steps.
vke_status graph_build(struct graph *graph);

// The values at which a step's formula is cut into regions. Each is -1 where the step has none.
struct landmarks {
    int fold, row, weight; // `row` is what a STEP_BROADCAST broadcasts
    int inner_count;       // may be one beyond the limit
    int inner[STEP_MAX_INNER + 1], inner_folds[STEP_MAX_INNER + 1]; // in ascending order
};

// landmarks.c: of the step that computes `value`. Without `is_own`, a stored value is only read.
struct landmarks graph_landmarks(const struct graph *graph, int value, bool is_own);
// Whether the inner folds run once for each folded element, rather than once for each row.
bool landmarks_are_nested(const struct graph *graph, const struct landmarks *landmarks);

// The multiply-adds of a value itself: 0 unless it is a fold or a join.
double value_work(const struct graph *graph, int index);
// How many elements a fold takes in for each that it gives.
double value_folds_each(const struct graph *graph, const struct value *value);
// Its elements, without those that an unfolding repeats.
double value_size(const struct graph *graph, const struct value *value);
// Of one block, if it has those.
double value_bytes(const struct graph *graph, const struct value *value);
// Once every label is sliced that can be: the elements along some labels, the bytes of a value, and
// those of the stored ones.
double labels_least_size(const struct problem *problem, struct label_set labels,
                         const bool *stays_whole);
double value_least_bytes(const struct graph *graph, const struct value *value,
                         const bool *stays_whole);
// With a null `stays_whole` nothing is sliced.
vke_status graph_memory(const struct graph *graph, const bool *stays_whole,
                        struct stored_memory *memory);

static inline bool value_is_leaf(const struct value *value)
{
    return value->is_stored || value->node.kind == NODE_OPERAND;
}

// The root's step is the result's, unless it is stored.
static inline bool value_has_step(const struct graph *graph, int index)
{
    return graph->values[index].is_stored || index == graph->root;
}

// What the step of such a value writes.
static inline const struct value *step_result_of(const struct graph *graph, int index)
{
    return graph->values[index].is_stored ? &graph->values[index] : &graph->result;
}

// 0 if the value does not vary along the label. It has been placed.
static inline int64_t value_stride(const struct value *value, int label)
{
    int place = labels_find(value->labels, label);
    bool is_looked_up = value->is_table && labels_contain(value->onto, label);
    return place < 0 || is_looked_up ? 0 : value->placement.strides[place];
}
