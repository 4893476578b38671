// What the passes of binding share.
#pragma once

#include "einsum/spec/bind.h"

#define NOT_AN_INTEGER "this number is not a whole number that %s holds: cast the operands first"

struct binder {
    struct arena *arena;
    struct spec *spec;
    struct request request;
    struct label_set names;
    int ellipsis_rank;
    int label_count;  // those of the names, the ellipsis, and the inputs' brackets, in this order
    int64_t *extents; // -1 while unknown
    bool *is_used;    // for each label, by any result so far
    struct problem_tensor *positions;
    struct bracket *brackets; // the problem's, with room for all
    bool *reads_ellipsis;     // for each operand: its term has one, or that of one of its indices
    // The passes over a formula see one result at a time, and the problem has its formula alone.
    struct problem *problem;
    struct term *output;
    const struct problem_tensor *result;
    struct widenings *widenings;
};

// bind_extents.c: fills in names, ellipsis_rank and extents.
vke_status bind_extents(struct binder *binder);
// bind_groups.c: settles the extents that follow from the inputs' groups, and checks those groups.
vke_status bind_groups(struct binder *binder);
// bind_windows.c: settles the extents that follow from the inputs' brackets.
vke_status bind_windows(struct binder *binder);
// bind_brackets.c: gives the problem's operands their brackets, and checks those.
vke_status bind_operand_brackets(struct binder *binder, struct problem_tensor *operands);
// The same for the result in hand.
vke_status bind_result_brackets(struct binder *binder, struct problem_tensor *result);
// Lists the brackets' positions, after all others.
vke_status bind_bracket_positions(struct binder *binder);
// bind_scatter.c: checks that the root can scatter, and gives the labels that the result's
// brackets vary along.
vke_status bind_scattered_labels(struct binder *binder, struct label_set argument,
                                 struct label_set *labels);
// Makes the root of a formula that is otherwise bound a NODE_SCATTER.
vke_status bind_scatter(struct binder *binder);
// bind_labels.c: resolves and checks the formula's labels, once the problem has its tensors.
vke_status bind_formula_labels(struct binder *binder);
// bind_types.c: gives each node a type. Says what the operands are converted to, and what dtype the
// result has.
vke_status bind_formula_types(struct binder *binder, vke_dtype *dtype, vke_dtype *result);
// bind_complex.c: the part of that which tells a complex formula's real nodes from the others.
vke_status bind_complex_types(struct binder *binder, vke_dtype dtype, vke_dtype *result);
// bind_positions.c: lists the problem's positions, once the formula's labels are resolved.
vke_status bind_positions(struct binder *binder);
// bind_whole.c: has a typed formula compute with positions, sizes and whole literals as integers.
vke_status bind_whole_numbers(struct binder *binder, vke_dtype dtype);
// bind_literals.c: rounds the literals that are compared with f16 or bf16 elements.
vke_status bind_literals(struct binder *binder, vke_dtype dtype);

// binder.c: "label 'i'" or "axis 0 of the ellipsis".
struct quoted describe_label(const struct binder *binder, int label);
// A letter or a word, in quotes.
struct quoted quote_name(const struct spec *spec, int name);
// The kinds of number that a node takes.
unsigned node_kinds(const struct node *node);
// The least and greatest position of a bracket, without its indices and the label `left_out`.
vke_status bracket_range(const struct binder *binder, const struct bracket *written, int left_out,
                         int64_t *low, int64_t *high);
// Which axis of a tensor of this rank the term's bracket number `number` is.
int term_bracket_axis(const struct term *term, int rank, int number);
// How many axes a term names, apart from its ellipsis.
int term_named_rank(const struct term *term, bool *has_ellipsis);
