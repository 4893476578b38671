// The ways of turning a step into smaller ones, as FFTW's solvers do with a problem. Each fills in
// empty `parts`. Kernels know nothing of them: the parts are steps like any other, and may be split
// again. Whether to split is for launches/ to say, as it depends on the device.
#pragma once

#include "shaders/parts.h"

// normalise.c: drops unit axes, merges contiguous ones, and makes a plain copy move bits.
void step_normalise(struct step *step);
// Orders the axes from the fastest to the slowest: the kept by the result, and then the folded by
// the input that spans the most, or a like one that is contiguous along them. The functions that
// split a fold need this order.
void step_sort_axes(struct step *step);

// Keeps `extent` positions of an axis, from `first` on.
void step_narrow(struct step *step, int axis, int64_t first, int64_t extent);
// Has all tensors go through an axis from its end.
void step_reverse(struct step *step, int axis);
// Gives a tensor dense strides along the step's kept axes, which `like` tells from the folded.
void lay_out_kept(struct step *step, int tensor, const struct step *like);
// Leaves one position of each kept axis that the step's result lacks.
void drop_repeats(struct step *step);

// What to cut an axis at multiples of, so that pieces of about this length stay aligned and fill
// their tiles.
int64_t split_granule(int64_t length);

// The length of the pieces, for at most `count` of them and at least two.
int64_t split_length(int64_t extent, int64_t count);

// One piece of an axis, to be repeated along it, and what is left over. The axis is kept, or else
// the step's totals stay in memory.
void split_kept(const struct step *step, int axis, int64_t length, struct step_parts *parts);

// The two ends of a split fold, over the step's own axes, whose strides in the partial results are
// still to be set. The first only folds, into so many of those, and the second folds them and
// finishes.
struct step *add_partial_fold(const struct step *step, int64_t partials, struct step_parts *parts);
struct step *add_combining_fold(const struct step *step, struct step_tensor partials,
                                struct step_parts *parts);
// The second, after a `fold` that takes each axis whole or not at all. It sets the strides of both.
void add_rest_of_fold(const struct step *step, struct step *fold, struct step_parts *parts);

// One axis of a fold, in pieces of `length`. With `are_kept` the pieces, and all slower axes,
// become kept axes of one step; without, a step for one piece is repeated. Kept pieces that
// `interleave` take turns at the axis's positions.
struct fold_pieces {
    int axis;
    int64_t length;
    bool are_kept, interleave;
};

// Has the last of the parts, a fold, keep `count` pieces, whose results lie `piece_stride` apart. A
// further part folds what is left over into the place after theirs.
void keep_pieces(struct fold_pieces pieces, int64_t count, int64_t piece_stride,
                 struct step_parts *parts);

// Steps that only fold, into partial results, and one that folds those in a fixed order and
// finishes.
void split_fold(const struct step *step, struct fold_pieces pieces, struct step_parts *parts);

// The same for one folded axis that the first step keeps whole.
void split_keeping_axis(const struct step *step, int axis, struct step_parts *parts);

// A map that copies an input into so many elements with these strides, as the type that it is
// loaded as, and the step, which reads the copy instead.
void split_copied_input(const struct step *step, int tensor, const int64_t *strides,
                        int64_t elements, struct step_parts *parts);

// Bits, for the first parts that do not suit every device.
enum {
    APART_TURNS = 1 << 0,       // a copy of a small input that runs the way of the largest
    APART_MAPS = 1 << 1,        // a function of one of a contraction's operands
    APART_LARGE_TURNS = 1 << 2, // as the first, of an input that may be read only once
    APART_VECTORS = 1 << 3,     // a copy of a few vectors, ready for dot products with a matrix
    APART_COLUMNS = 1 << 4,     // a fold down a narrow matrix as though it were a wide one
    APART_WEIGHTS = 1 << 5,     // the weights of a softmax, left to be divided by their sum
};

// apart.c: takes a step that does several things apart into normalised steps that do fewer, with
// temporaries between them, of which the first is the largest. Returns false for a step that has no
// such parts.
bool split_apart(const struct step *step, unsigned ways, struct step_parts *parts);
// Bits: the tensors that the first is made of, if it may be far larger than they are, and so
// is to be made a block at a time. That is so of nested values, and of gathered or mapped ones.
unsigned split_block_sources(const struct step *step, unsigned ways);

// crosswise.c: one of those ways. An input that lies across the others is copied to run along them.
bool split_crosswise(const struct step *step, bool may_be_large, struct step_parts *parts);
// Another: the few vectors that a matrix is contracted with are copied to run along its rows, in
// the type that they are loaded as.
bool split_few_vectors(const struct step *step, struct step_parts *parts);
// short_axes.c: three more. A fold goes over its short fastest axis after the others, or takes
// several narrow rows for one wide one and then folds those. A map first repeats a small input
// along the axes that it keeps from merging.
bool split_short_fold_last(const struct step *step, struct step_parts *parts);
bool split_narrow_columns(const struct step *step, struct step_parts *parts);
bool split_spread_input(const struct step *step, struct step_parts *parts);

// widened.c: a copy of a narrow input that is read many times over, in the type that it is loaded
// as, and the step. They return false if it has none whose copy is within `bytes`.
bool split_widened_nested(const struct step *step, int64_t bytes, struct step_parts *parts);
bool split_widened_input(const struct step *step, int64_t bytes, struct step_parts *parts);

// For a step that would overwrite an input too soon: it writes a temporary, which is then copied.
// The result's axes come first.
void split_overwrite(const struct step *step, struct step_parts *parts);
