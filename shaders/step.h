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
    // These have a body, a fold and a finish too, but finish a total for each of several places.
    STEP_SCAN,    // along its one folded axis, which the result has too
    STEP_SORT,    // of its one folded axis, onto an axis of places
    STEP_SCATTER, // onto its axes of places; see `enum scatter_slot`
    // A scatter onto one axis, whose totals are in tensor 0 before and after. Its finish is the
    // total.
    STEP_BINS,
    // The passes of a radix sort, over the dense rows of tensor 1; see `struct digits`.
    STEP_DIGITS, // tensors 0 and 1 take turns to receive the rows, in the order of one more digit
    STEP_COUNT,  // how many elements of each chunk have each value of the digit
    STEP_PLACE,  // moves each element to where tensor 2, the scan of those counts, puts it
};

// The last tensors of a STEP_SCATTER, counted back from `tensor_count`. As it is listed, unless it
// has equations, it only has the cell of each folded element, which may differ between rows. A
// kernel gets those cells sorted, as the positions of ranked values that are the numbers of their
// elements, and hands the totals that may go on in another tile to a further step.
enum scatter_slot { SCATTER_HANDED_TOTALS = 1, SCATTER_HANDED_CELLS, SCATTER_SORTED_CELLS };
enum { SCATTER_LISTED_CELLS = 1, SCATTER_TILE = 32 };

// Rows are sorted by `bits` of their elements' keys from bit `first` on, `width` at a time.
struct digits {
    int first, bits, width;
    int64_t chunk;       // elements of a row that are counted together
    bool is_shared;      // among the threads of a workgroup
    bool is_by_position; // of ranked values, which is then their key
};

// A tensor's storage, from zero up, is the planner's to give. From this one down they have no
// memory: an element's value is its offset.
enum {
    STORAGE_POSITIONS = -1,
    STORAGE_OWN_POSITIONS = INT32_MIN / 2, // which start at the same number in every slice
};

// The least and the greatest of some offsets.
struct reach {
    int64_t low, high;
};

struct step_tensor {
    enum value_type type;
    int storage;
    int64_t offset; // of the first element, in elements from a place aligned to 16 bytes
    int temporary;  // until scratch memory gives it a storage: its number, from 1
    // A launch may be repeated with the tensor moved along. `track` numbers that movement from 1,
    // and `drift` has the bits of each distance, so that it is as aligned as they all are.
    int track;
    int64_t drift;
    bool is_overwritten;    // an operand whose memory the call's result takes
    int64_t panel_elements; // its size if it is packed, as the strides then do not tell
    // Unless this is 0 it is a table, which a formula reads with FUNCTION_LOOK_UP, at fewer than so
    // many elements past where the axes lead. Its NODE_OPERAND is that place, as an i32.
    int64_t table_elements;
    struct reach travel; // of positions: how far the slices that share the step move them
    double magnitude;    // no element is NaN or beyond it; 0 if that is not known
    // Of a temporary in which a mask may have left blocks of one number: the listed step that
    // writes it, and the offset of its start. They hold while the axes are those of a listed step.
    const struct step *writer;
    int64_t origin;
};

struct step_axis {
    int64_t extent;
    int64_t strides[STEP_MAX_TENSORS]; // in elements; 0 where a tensor lacks the axis
    bool is_folded;
    int group; // set by whoever sorts them, such as the launch's group that counts through it
    // Of a kept axis along which a sort or a scatter has its places: its stride in their numbers.
    int64_t place_stride;
};

// Inner fold N has the regions 2N and 2N + 1.
enum region { REGION_BODY = 2 * STEP_MAX_INNER, REGION_FINISH, REGION_BROADCAST, REGION_COUNT };

// The bodies and the broadcast are passes over the same row, unless the step is nested.
static inline bool region_is_pass(enum region region, bool is_nested)
{
    return !is_nested && region % 2 == 0;
}

struct step {
    enum step_kind kind;
    // Each region is a formula of its own, and only passes share tensors. Those that the kind lacks
    // are empty. A finish of a fold, and a broadcast, start with the NODE_TOTAL.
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
    // Of a STEP_SCATTER. Unless this is 0 it has no cells, but so many last tensors, of positions.
    // An element goes to the place at which all of those are 0.
    int equation_count;
    bool is_exclusive;    // of a STEP_SCAN: a place leaves its own element out
    bool is_presorted;    // of a STEP_SCATTER: its body has the elements in the order of the cells
    bool hides_zero_sign; // nothing depends on the signs of the zeros that it writes
    struct digits digits;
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

// The depths count as further axes.
static inline const struct step_axis *step_axis_at(const struct step *step, int axis)
{
    return axis < step->axis_count ? &step->axes[axis] : &step->depths[axis - step->axis_count];
}

static inline bool step_folds(const struct step *step)
{
    return step->body.count > 0;
}

// The kind of a step that has this fold and no inner one.
static inline enum step_kind step_kind_of(enum placing order)
{
    return order == ORDER_NONE ? STEP_FOLD : (enum step_kind)(STEP_SCAN + (order - ORDER_SCAN));
}

// Whether the order of its elements matters, so that it is split in ways of its own.
static inline bool step_has_order(const struct step *step)
{
    return step->kind >= STEP_SCAN ||
           (step->kind == STEP_NESTED && reductions[step->fold].order != ORDER_NONE);
}

static inline bool step_writes_folded_axes(const struct step *step)
{
    return step->kind == STEP_BROADCAST || step->kind == STEP_SCAN;
}

// Bits: the tensors that a kernel writes.
static inline unsigned step_written_tensors(const struct step *step)
{
    if (step->kind != STEP_SCATTER)
        return 1U;
    return 1U | 1U << (step->tensor_count - SCATTER_HANDED_CELLS) |
           1U << (step->tensor_count - SCATTER_HANDED_TOTALS);
}

// A step that needs a whole row's total within the row cannot be split along its fold.
static inline bool step_needs_whole_rows(const struct step *step)
{
    return step->kind == STEP_NESTED ? step->weighs_by_softmax || step_has_order(step)
                                     : step->kind == STEP_BROADCAST || step->inner_count > 0;
}

// Whether a node stands for the softmax of an inner fold's value, and not for that value.
static inline bool step_reads_weight(const struct step *step, const struct node *node)
{
    return node->kind == NODE_INNER && step->weighs_by_softmax &&
           node->slot == step->inner_count - 1;
}

static inline bool tensor_has_memory(const struct step_tensor *tensor)
{
    return tensor->storage > STORAGE_POSITIONS;
}

// Whether its elements are loaded from where the axes lead.
static inline bool tensor_is_strided(const struct step_tensor *tensor)
{
    return tensor_has_memory(tensor) && tensor->table_elements == 0;
}

// Whether an i32 may give the offsets within a table.
static inline bool table_is_narrow(const struct step_tensor *table)
{
    return table->table_elements <= INT32_MAX / type_facts[table->type].bytes;
}

// Whether it always starts at a multiple of `elements`, which is a power of two.
static inline bool tensor_is_aligned(const struct step_tensor *tensor, int64_t elements)
{
    return ((tensor->offset | tensor->drift) & (elements - 1)) == 0;
}

// The body ends in a product that the fold sums: one fused multiply-add.
bool fold_sums_products(enum reduction_id fold, const struct formula *body);
// Whether it is the body of a norm of real numbers.
bool squares_real_elements(const struct formula *body);
// Whether it is the body of a variance. It may be empty.
bool starts_moments(const struct formula *body);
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
// Of the body's functions of that tensor alone, on a device that divides exactly.
int step_operand_weight(const struct step *step, int tensor);

// Whether any of the `tensors`, which are bits, varies along the axis.
bool axis_moves(const struct step_axis *axis, unsigned tensors);

// The product of the folded extents, or of the kept ones. Saturates.
int64_t step_size(const struct step *step, bool is_folded);

// Whether it may read what it writes, so that doing a part twice would give something else.
bool step_is_in_place(const struct step *step);

// How many elements of a tensor the step uses. Saturates.
int64_t step_tensor_size(const struct step *step, int tensor);

// The same, but elements that overlapping axes share, as those of a window do, count once.
int64_t step_tensor_footprint(const struct step *step, int tensor);
// The one of the `tensors` with the most elements, or 0 if there is none in memory.
int step_largest_tensor(const struct step *step, unsigned tensors);
// The product of the extents of the axes of places.
int64_t step_places(const struct step *step);

// Compares strides in one tensor, in which a stride of 0 counts as the slowest.
bool axis_is_faster(const struct step_axis *axis, const struct step_axis *other, int tensor);
// Orders axes by their group, and within one from the fastest in the tensor that `by` gives for it.
void axes_sort(struct step_axis *axes, int count, const int *by);
// Two axes are one if `slow` continues where `fast` ends, in every tensor.
bool axes_merge(struct step_axis *fast, const struct step_axis *slow);

// The offsets that the axes give a tensor, counted from its first element.
struct reach axes_reach(const struct step_axis *axes, int count, int tensor);
// The same for a step's axes and depths.
struct reach step_reach(const struct step *step, int tensor);
