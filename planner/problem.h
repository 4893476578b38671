// What the planner is asked: a checked, typed formula over labelled, strided tensors.
#pragma once

#include "runtime/arena.h"
#include "shaders/formula.h"

// How tensors are numbered as storages: the first result, the operands, any further results, and
// then blocks of scratch memory. Positions number N are STORAGE_POSITIONS - N.
enum { STORAGE_RESULT = 0, STORAGE_OPERANDS = 1 };

// A label may occur more than once, which is a diagonal, and has stride 0 where it is broadcast.
struct labelled_axis {
    int label;
    int64_t stride;   // in elements
    bool is_distinct; // its stride is 0, but each position has a gradient of its own
};

static inline bool axis_varies(struct labelled_axis axis)
{
    return axis.stride != 0 || axis.is_distinct;
}

// How an operand's memory relates to the result's. Where there are several, none overlaps.
enum overlap {
    OVERLAP_NONE,
    OVERLAP_SAME_START, // their first elements have the same address
    OVERLAP_ANY,
};

// What becomes of a position beyond the axis.
enum border {
    BORDER_NONE,     // it is an error, for which the binder or the run checks
    BORDER_FROM_END, // likewise, but a negative one first counts from the end
    BORDER_NUMBER,
    BORDER_WRAP,
    BORDER_CLAMP,
    BORDER_REFLECT,
    BORDER_DROP,
};

// An operand whose value is added to a position.
struct index_operand {
    int operand;
    bool is_subtracted;
};

// An axis that is read, or scattered to, at a computed position: the sum of a constant, of the
// labels' positions, each times its factor, and of the indices.
struct bracket {
    // The tensor has it as an axis with this label. In an input nothing else has that label.
    int label;
    int operand; // or -1 for a result
    int axis;    // among those of the tensor's shape
    int64_t constant;
    int factor_count, index_count;
    const struct labelled_axis *factors; // as strides; no label twice
    const struct index_operand *indices;
    enum border border;
    struct number fill;      // of BORDER_NUMBER
    int positions;           // which count as the factors do
    int64_t low, high;       // of the position without the indices, in the whole problem
    struct label_set labels; // that the position varies along, also through its indices
    struct span span;
};

struct problem_tensor {
    vke_dtype dtype;
    int misalignment; // elements between the last multiple of 16 bytes and the first element
    enum overlap overlap;
    int axis_count;
    const struct labelled_axis *axes;
    bool is_moved;                     // of positions: each slice starts them somewhere else
    int64_t least_move, greatest_move; // among the slices that share a schedule
    bool is_index;                     // a bracket has it, and so NODE_ALL_OPERANDS leaves it out
    int bracket_count;
    const struct bracket *brackets; // among the problem's
};

// Labels are numbered from 0. A result lists each of its labels once, the slowest first, and they
// include every label that its formula leaves unfolded.
struct problem {
    int label_count, operand_count, result_count;
    const int64_t *extents;
    const struct problem_tensor *operands, *results;
    struct formula formula; // several results have a NODE_RESULT each, and the last is the root
    // Tensors without memory, whose elements are their offsets: what index() gives, what random
    // numbers are drawn from, and what argmax, whose `slot` also names one, ranks by.
    int positions_count;
    const struct problem_tensor *positions;
    int bracket_count;
    const struct bracket *brackets;
    // Null unless gradients are asked for. The formula then gives the first result alone, and each
    // result N after that is the gradient by operand `gradient_of[N - 1]`.
    const int *gradient_of;
    bool has_cotangent; // the last operand weighs the first result, and the formula does not see it
    // The last result is no gradient, and callers do not see it. It is the logarithm of how many
    // elements tie for the value, which is what a slice weighs under max or min.
    bool gives_ties;
    // For each label, whether it cannot be sliced. Null unless large folds are to be computed again
    // for each step that reads them, as they are with gradients.
    const bool *stays_whole;
    // The formula then gives the first result, as a mantissa, and the second is its exponent.
    bool strips_exponent;
};

static inline int result_storage(int operand_count, int result)
{
    return result == 0 ? STORAGE_RESULT : STORAGE_OPERANDS + operand_count + result - 1;
}

// Copies the nodes that `root` needs, and any results before it.
vke_status formula_extract(struct arena *arena, const struct formula *whole, int root,
                           struct formula *formula);
// For each node, the first one that computes the same.
void formula_find_equal(const struct formula *formula, int *first_equal);
// The node that a result is computed by.
const struct node *problem_result_node(const struct problem *problem, int result);
// Strides saturate in tensors that only a plan describes, so this goes by the extents.
double problem_result_size(const struct problem *problem, int result);
// Without the repeats along the axes on which it is broadcast.
double problem_tensor_size(const struct problem *problem, const struct problem_tensor *tensor);
// The elements of the tensor that receives it. The gradient of a diagonal leaves zeros in between.
double problem_result_room(const struct problem *problem, int result);
// Whether each element of the only result is an element of the only operand, unchanged.
bool problem_only_rearranges(const struct problem *problem);
// The labels that the elements which are read of a tensor vary along: those of its other axes and
// those of its brackets. `has_broadcast` adds the ones along which it is broadcast.
vke_status problem_read_labels(struct arena *arena, const struct problem_tensor *tensor,
                               bool has_broadcast, struct label_set *labels);
// The bracket of the tensor's axis with this label, or null.
const struct bracket *problem_bracket_of(const struct problem_tensor *tensor, int label);
// Whether it has no indices and never leaves its axis.
bool bracket_stays_within(const struct problem *problem, const struct bracket *bracket);
// Whether a run has to check its indices first.
bool bracket_is_checked(const struct problem *problem, const struct bracket *bracket);
// Whether the axis is short enough to compute positions along it in i32, as are those of the
// bracket without its indices.
bool bracket_is_narrow(const struct problem *problem, const struct bracket *bracket);
// Whether it is one operand's value and nothing else.
bool bracket_is_lone_index(const struct bracket *bracket);
// Its fill, as a constant of the type.
struct number bracket_fill(const struct bracket *bracket, enum value_type type);
// The function of a position and the axis's extent that gives the position to read at.
enum function_id border_function(enum border border);
bool problem_has_empty_label(const struct problem *problem);
bool problem_overwrites_operand(const struct problem *problem);
// Gives a tensor aligned, row-major axes of these extents, in the arena. A broadcast one stays so.
vke_status problem_make_dense(struct arena *arena, const int64_t *extents,
                              struct problem_tensor *tensor);
