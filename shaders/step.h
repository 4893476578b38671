// A step is one pass over some tensors, in terms of strided axes:
//
//   results[kept axes] = finish(fold over the other axes of body(inputs))
//
// Inner folds, each with a body and a finish of its own, may come first, and any later region may
// read what they came to. In a STEP_NESTED each runs along its own depth, once for each element of
// the body. In other steps they run over the folded axes, once for each row, as in a layer norm.
#pragma once

#include "shaders/formula.h"

enum {
    STEP_MAX_TENSORS = 8,
    STEP_MAX_AXES = 64, // of a step that can run
    STEP_MAX_CONSTANTS = 32,
    STEP_MAX_NODES = 256, // in all its regions
    STEP_MAX_INNER = 2,   // folds
};

enum step_kind {
    STEP_MAP,       // only a finish
    STEP_FOLD,      // a body, a fold and a finish
    STEP_BROADCAST, // those, and then a map over all axes that sees its row's finish, as in softmax
    STEP_NESTED,    // a fold whose body reads inner folds, as in attention
    STEP_PACK,      // a copy of a contraction's operand into panels; see kernels/lavapipe/pack.h
};

// A tensor's storage, from zero up, is the planner's to give. From this one down they have no
// memory: an element's value is its offset.
enum { STORAGE_POSITIONS = -1 };

struct step_tensor {
    enum value_type type;
    int storage;
    int64_t offset; // of the first element, in elements from a place aligned to 16 bytes
    int temporary;  // until scratch memory gives it a storage: its number, from 1
    // A launch may be repeated with the tensor moved along. `track` numbers that movement from 1,
    // and `drift` has the bits of each distance, so that it is as aligned as they all are.
    int track;
    int64_t drift;
    int64_t panel_elements; // its size if it is packed, as the strides then do not tell
};

struct step_axis {
    int64_t extent;
    int64_t strides[STEP_MAX_TENSORS]; // in elements; 0 where a tensor lacks the axis
    bool is_folded;
    int group; // set by whoever sorts them, such as the launch's group that counts through it
};

// Inner fold N has the regions 2N and 2N + 1.
enum region { REGION_BODY = 2 * STEP_MAX_INNER, REGION_FINISH, REGION_BROADCAST, REGION_COUNT };

struct step {
    enum step_kind kind;
    // Each region is a formula of its own, and no tensor serves two. Those that the kind lacks are
    // empty. A finish of a fold, and a broadcast, start with the NODE_TOTAL.
    union {
        struct formula regions[REGION_COUNT];
        struct {
            struct {
                struct formula body, finish;
            } inner[STEP_MAX_INNER];
            struct formula body;      // for each folded element
            struct formula finish;    // for each kept one
            struct formula broadcast; // for each element of the result, which has all the axes
        };
    };
    enum reduction_id fold, inner_folds[STEP_MAX_INNER];
    int inner_count;
    // Of a STEP_NESTED. Its body is a product, one of whose factors is the last inner fold's value.
    // This makes that factor the softmax of the value, over the folded axes.
    bool weighs_by_softmax;
    // The results come first, and then the inputs. The kernels so far take steps of one result.
    int result_count, tensor_count;
    struct step_tensor tensors[STEP_MAX_TENSORS];
    int axis_count;
    struct step_axis *axes;
    struct step_axis depths[STEP_MAX_INNER]; // of a STEP_NESTED, and not among its axes
    int64_t partial_bytes; // of scratch memory, taken by the split folds that it is a part of
};

// NOLINTBEGIN(bugprone-macro-parentheses): `node` is a name that it declares
#define FOR_EACH_NODE(node, step)                                                                  \
    for (const struct formula *region_ = (step)->regions;                                          \
         region_ < (step)->regions + REGION_COUNT; region_++)                                      \
        for (const struct node *node = region_->nodes;                                             \
             node && node < region_->nodes + region_->count; node++)
// NOLINTEND(bugprone-macro-parentheses)

static inline bool step_folds(const struct step *step)
{
    return step->body.count > 0;
}

// A step that needs a whole row's total within the row cannot be split along its fold.
static inline bool step_needs_whole_rows(const struct step *step)
{
    return step->kind == STEP_NESTED ? step->weighs_by_softmax
                                     : step->kind == STEP_BROADCAST || step->inner_count > 0;
}

static inline bool tensor_has_memory(const struct step_tensor *tensor)
{
    return tensor->storage > STORAGE_POSITIONS;
}

// Whether it always starts at a multiple of `elements`, which is a power of two.
static inline bool tensor_is_aligned(const struct step_tensor *tensor, int64_t elements)
{
    return ((tensor->offset | tensor->drift) & (elements - 1)) == 0;
}

// The body ends in a product that the fold sums: one fused multiply-add.
bool fold_sums_products(enum reduction_id fold, const struct formula *body);
int step_count_constants(const struct step *step);
// Bits: the tensors that the inner folds read, in their bodies and their finishes.
unsigned step_inner_tensors(const struct step *step);
// Bits: those, and the body's. They are all that is read before the step's own fold ends.
unsigned step_folded_tensors(const struct step *step);

// Instructions for each element of each region. A body's include its fold.
struct weights {
    int body, finish, broadcast;
    int inner_bodies[STEP_MAX_INNER], inner_finishes;
};
struct weights step_weights(const struct step *step, bool divides_exactly);

// Whether any of the `tensors`, which are bits, varies along the axis.
bool axis_moves(const struct step_axis *axis, unsigned tensors);

// The product of the folded extents, or of the kept ones. Saturates.
int64_t step_size(const struct step *step, bool is_folded);

// How many elements of a tensor the step uses. Saturates.
int64_t step_tensor_size(const struct step *step, int tensor);

// Compares strides in one tensor, in which a stride of 0 counts as the slowest.
bool axis_is_faster(const struct step_axis *axis, const struct step_axis *other, int tensor);
// Orders axes by their group, and within one from the fastest in the tensor that `by` gives for it.
void axes_sort(struct step_axis *axes, int count, const int *by);
// Two axes are one if `slow` continues where `fast` ends, in every tensor.
bool axes_merge(struct step_axis *fast, const struct step_axis *slow);

// The least and greatest offsets that the axes give a tensor, counted from its first element.
struct reach {
    int64_t low, high;
};
struct reach axes_reach(const struct step_axis *axes, int count, int tensor);
// The same for a step's axes and depths.
struct reach step_reach(const struct step *step, int tensor);
