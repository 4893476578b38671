// What the files that build a graph share.
#pragma once

#include "planner/graph/graph.h"

// values.c: each function sets `*value` to the index of what it made.

// Normalises a tensor's axes into labels and a placement: diagonals and broadcasts become strides,
// and unit axes go.
vke_status graph_place(const struct graph *graph, const struct labelled_axis *axes, int axis_count,
                       struct step_tensor tensor, struct value *placed);
vke_status graph_add(struct graph *graph, struct value added, int *value);
vke_status graph_constant(struct graph *graph, enum value_type type, double number, int *value);
vke_status graph_number(struct graph *graph, enum value_type type, struct number number,
                        int *value);
vke_status graph_whole(struct graph *graph, enum value_type type, int64_t whole, int *value);
// Takes as many of the `arguments` as the function has.
vke_status graph_call(struct graph *graph, enum function_id function, enum value_type type,
                      const int arguments[], int *value);
// Does nothing if the value has the type already.
vke_status graph_cast(struct graph *graph, enum value_type type, int *value);
// Replaces `*value` by function(*value, other), promoting a real one of them to complex.
vke_status graph_combine(struct graph *graph, enum function_id function, int other, int *value);
// The same with a whole number as the second argument.
vke_status graph_combine_whole(struct graph *graph, enum function_id function, int64_t whole,
                               int *value);
// Leaves out the labels of extent 1.
vke_status graph_drop_unit_labels(const struct graph *graph, struct label_set *set);

// operands.c: an operand's elements in a type, read at the positions that its brackets give.
vke_status graph_operand(struct graph *graph, int operand, enum value_type type, int *value);
// The same as it lies, along the labels that its brackets have as axes.
vke_status graph_unbracketed(struct graph *graph, int operand, enum value_type type, int *value);
// The problem's positions number `slot`.
vke_status graph_positions(struct graph *graph, int slot, int *value);
// Where a bracket reads or scatters, as an i32 or a TYPE_WHOLE. That is within the axis whatever
// the indices hold. `*is_within` is an i32 that tells whether it had to be clamped, or -1 for a
// border that makes any position a good one.
vke_status graph_locate(struct graph *graph, const struct bracket *bracket, int *position,
                        int *is_within);

// ordering.c: these replace `*value`. A scan or a sort along the label `folded`, onto `onto`.
// `positions` is for FORM_RANKED.
vke_status graph_order(struct graph *graph, enum reduction_id reduction, int folded, int onto,
                       int positions, int *value);
// Folds the labels of a tensor's brackets into the cells that those name. The outcome has the
// labels of the brackets' own axes, and keeps those that the tensor also has as axes.
vke_status graph_scatter(struct graph *graph, enum reduction_id reduction,
                         const struct problem_tensor *tensor, int *value);

// window_scatters.c: gives the scatters equations where those can take the place of their cells.
// A backward pass needs the cells, and so comes first.
vke_status graph_write_equations(struct graph *graph);
// Whether it will give them to this scatter of a sum.
bool scatter_has_equations(const struct problem *problem, const struct value *scatter);

// reductions.c: replaces `*value` by its reduction, for any form but FORM_AVERAGED. `positions` is
// for FORM_RANKED.
vke_status graph_reduce(struct graph *graph, enum reduction_id reduction, struct label_set folded,
                        int positions, int *value);
// The root of the sum of its squares, none of which may overflow or vanish.
vke_status graph_plain_norm(struct graph *graph, struct label_set folded, int *value);
// As graph_reduce(), but it stops at the fold's state.
vke_status graph_fold(struct graph *graph, enum reduction_id reduction, struct label_set folded,
                      int positions, int *value);

// functions.c: these replace `*value` too. The exponent is not 0.
vke_status graph_reciprocal(struct graph *graph, int *value);
vke_status graph_whole_power(struct graph *graph, int64_t exponent, int *value);
// As graph_combine(), but a logsumexp's largest term is taken first, so that it may cancel.
vke_status graph_add_or_subtract(struct graph *graph, enum function_id function, int other,
                                 int *value);

// results.c: has `value` written to a result that has elements, whose step becomes the last.
vke_status graph_add_result(struct graph *graph, int result, int value);

// lower.c: fills in an empty graph whose arena, problem and options are set.
vke_status graph_lower(struct graph *graph);

// exponents.c: the same for a problem that strips its exponent.
vke_status graph_lower_stripped(struct graph *graph);
// Once it is fused, has its factors laid out for their products, though their peaks read them too.
void graph_lay_out_for_products(struct graph *graph);

// The terms of a network. A path counts the factors as the formula spells them, of which several
// may make one term.
struct terms {
    int *values, count;
    struct factors factors;
};

// network.c: reduces the combination of the `given` terms by the function that the reduction
// distributes over, two terms at a time and in a good order.
vke_status graph_contract(struct graph *graph, enum reduction_id reduction,
                          const struct terms *given, struct label_set folded, int *value);

enum { MOST_LOOSE_FACTORS = 8 };

// The sum of the product of some values, whose loose products are taken apart if they have few
// factors. No path or plan has that network's order.
vke_status graph_sum_loosely(struct graph *graph, const int *terms, int count,
                             struct label_set folded, int *value);

// gathers.c: computes costly functions of gathered rows before the gather, where that repeats them.
// It may renumber the values.
vke_status graph_gather_late(struct graph *graph);

// recompute.c: copies large folds for each step that reads them, in any graph whose problem has
// `stays_whole`. It renumbers the values.
vke_status graph_recompute(struct graph *graph);

// fuse.c: decides which values are stored, and so where one step ends and the next begins.
vke_status graph_fuse(struct graph *graph);

// merge.c: joins steps that a kernel may run as one. `users` has a count for each value.
vke_status graph_merge(struct graph *graph, const int *users);

// measure.c: fills in a fused graph's figures.
vke_status graph_measure(struct graph *graph);
