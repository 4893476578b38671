// One step of a plan: output[kept axes] = finish(fold over the other axes of body(inputs)).
#pragma once

#include "shaders/formula.h"

enum {
    STEP_MAX_TENSORS = 8, // the output, which is tensor 0, and the inputs
    STEP_MAX_AXES = 64,
    STEP_MAX_CONSTANTS = 32,
    STEP_MAX_NODES = 256,
};

// What holds a tensor. The planner gives meaning to the values from zero up.
enum {
    STORAGE_POSITIONS = -1, // nothing: an element's value is its offset
    STORAGE_PANELS = -2,    // and below: packed copies, which live as long as their arrangement
};

struct step_tensor {
    enum value_type type;
    int storage;
    int64_t offset; // of the first element, in elements from a place aligned to 16 bytes
};

struct step_axis {
    int64_t extent;
    int64_t strides[STEP_MAX_TENSORS]; // in elements; 0 where a tensor lacks the axis
    bool is_folded;
};

// The formula has at most one reduction. The nodes before it are the body, those after it the
// finish, and no tensor or node serves both. Without a reduction it is all finish.
//
// A step that spreads, such as a softmax, has a NODE_SPREAD after its finish, and its output has
// the folded axes too. From that node on the formula is a map over all axes, with tensors of its
// own. The tensors are numbered in the order of the formula.
struct step {
    struct formula formula;
    int tensor_count, axis_count;
    int64_t partial_bytes; // of scratch memory, taken by the split folds that it is a part of
    struct step_tensor tensors[STEP_MAX_TENSORS];
    struct step_axis axes[STEP_MAX_AXES];
};

// The index of the reduction node, or -1.
int formula_find_fold(const struct formula *formula);
// The index of the NODE_SPREAD, or -1.
int formula_find_spread(const struct formula *formula);
// Bit N is set if the body reads tensor N, or if the spread reads or writes it.
unsigned formula_body_tensors(const struct formula *formula);
unsigned formula_spread_tensors(const struct formula *formula);
// The body ends in a product that the fold sums: one fused multiply-add.
bool formula_sums_products(const struct formula *formula);

// Instructions for each folded element, for each finished fold, and for each element spread over.
struct weights {
    int body, finish, spread;
};
struct weights formula_weights(const struct formula *formula, bool divides_exactly);

// The product of the folded extents, or of the kept ones. Saturates.
int64_t step_size(const struct step *step, bool is_folded);

// How many elements of a tensor the step uses. Saturates.
int64_t step_tensor_size(const struct step *step, int tensor);

// Compares strides in one tensor, in which a stride of 0 counts as the slowest.
bool axis_is_faster(const struct step_axis *axis, const struct step_axis *other, int tensor);
// Two axes are one if `slow` continues where `fast` ends, in every tensor.
bool axes_merge(struct step_axis *fast, const struct step_axis *slow);

// The least and greatest offsets that the axes give a tensor, counted from its first element.
struct reach {
    int64_t low, high;
};
struct reach axes_reach(const struct step_axis *axes, int count, int tensor);
