// In: a problem, and the graph of a slice that is too large. Out: a finer slicing, and the problem
// of one slice, which is over a piece of some labels' extents.
//
// Slices that differ only in folded labels make one tile of the result, and are numbered together.
// Each is computed into a dense buffer, where they are combined. A slice of an operand is read in
// place if every slice has the same alignment, and is otherwise staged: copied to a dense buffer.
// Positions keep the strides of the whole, and are moved to each slice when it runs.
#pragma once

#include "planner/graph/graph.h"
#include "runtime/capabilities.h"

#include <math.h>

enum {
    // Slices are combined in blocks of this many, and the blocks likewise, to keep sums accurate.
    SLICES_PER_BLOCK = 32,
    SLICING_MAX_LEVELS = 13, // of blocks, which SLICING_MAX_LABELS make
    SLICING_MAX_BANDS = 8,   // with so many, a causal mask leaves 56% of the work
};

// Adds two pairs of a mantissa and an exponent, where it is stripped.
#define STRIPPED_COMBINE_SPEC "...,,...,->...; a * 2^real(b) + c * 2^real(d)"

struct slicing {
    struct problem problem;      // the whole, without its formula
    enum label_role *roles;      // for each label
    int64_t *pieces;             // for each label: its extent unless it is sliced
    struct sliced_label *sliced; // the fastest-counting first, which are the folded ones
    int count, ragged_count;
    // The whole pieces of one label may be cut into bands with a schedule each, in which a mask
    // then knows its positions more closely. Otherwise there is one band.
    int band_count, banded_label;
    int64_t slices, slices_per_tile;
    enum reduction_id reduction; // what combines slices: a sum unless folded labels are sliced
    vke_dtype folded_dtype;      // what that computes in
    int fold;                    // the formula's node for that reduction
    const char *finish; // the spec that a tile then still has to go through, or null; see finish.h
};

// Starts with nothing sliced. Unless something is, only the counts and `reduction` are set.
void slicing_start(struct slicing *slicing);
// Copies what slicing needs of the problem, once. The calls below need this first. With
// `may_finish` the reduction whose labels are sliced need not be the outermost operation.
vke_status slicing_prepare(struct arena *arena, const struct problem *problem, bool may_finish,
                           struct slicing *slicing);
// Gives, for each label, whether it cannot be sliced.
vke_status slicing_find_whole(struct arena *arena, const struct problem *problem, bool may_finish,
                              const bool **stays_whole);
// Slices a label, or slices it finer. Refuses what would change the result.
vke_status slicing_set(struct slicing *slicing, const struct problem *problem,
                       struct sliced_label cut);

enum cut_purpose {
    CUT_FOR_INTERMEDIATES,
    CUT_FOR_ALL_MEMORY, // the operands' counts too, as kernels may pack them
    CUT_FOR_MORE_SLICES,
};

// Halves the label that does the most for the purpose with the least added work in `graph`, which
// is of one slice.
vke_status slicing_advance(struct slicing *slicing, const struct problem *problem,
                           const struct graph *graph, enum cut_purpose purpose, bool *has_advanced);

// Bit N of a variant asks for the short piece of the Nth ragged label, and the bits above those for
// a band. Some variants have no slice.
static inline int slicing_count_variants(const struct slicing *slicing)
{
    return slicing->band_count << slicing->ragged_count;
}

// The pieces of sliced label number `index` that the slices of a variant have.
struct piece_range {
    int64_t first, count;
};
struct piece_range slicing_pieces(const struct slicing *slicing, int variant, int index);
// The problem of one slice.
vke_status slicing_problem(struct arena *arena, const struct slicing *slicing,
                           const struct problem *whole, int variant, struct problem *slice);
// How many of the slices are of this variant.
double slicing_variant_size(const struct slicing *slicing, int variant);
// Fills in each sliced label's first index and extent in one slice. Returns its variant.
int slicing_locate(const struct slicing *slicing, int64_t slice, int64_t *firsts, int64_t *extents);

bool slicing_stages(const struct slicing *slicing, int operand);
// The elements of a tensor's dense buffer, which has the axes that slicing_has_axis() accepts.
double slicing_dense_size(const struct slicing *slicing, const struct problem_tensor *tensor);
// How many tiles are alive at once.
int slicing_levels(const struct slicing *slicing);
// Of all dense buffers.
double slicing_buffer_bytes(const struct slicing *slicing);
// The spec that combines two partial results, or null if slices of this fold cannot be combined.
const char *slicing_combine_spec(enum reduction_id reduction);

// What so many bytes take up as a buffer.
static inline double buffer_rounded(double bytes)
{
    return ceil(bytes / BUFFER_ALIGNMENT) * BUFFER_ALIGNMENT;
}

// Whether the slices leave out the formula's finish. A range then has the tiles that begin in it.
static inline bool slicing_finishes(const struct slicing *slicing)
{
    return slicing->finish && slicing->slices_per_tile > 1;
}

// What joins the results of two ranges of slices.
static inline enum reduction_id slicing_joint_of_ranges(const struct slicing *slicing)
{
    return slicing_finishes(slicing) || slicing->reduction == REDUCTION_MEAN ? REDUCTION_SUM
                                                                             : slicing->reduction;
}

static inline vke_dtype slicing_tile_dtype(const struct slicing *slicing, int result)
{
    vke_dtype dtype = slicing->problem.results[result].dtype;
    if (result > 0)
        return slicing->problem.gradient_of ? dtype_facts[dtype].compute : dtype;
    return slicing->slices_per_tile > 1 ? slicing->folded_dtype : dtype;
}

// Whether the slices of a gradient are summed in a dense buffer, which is wider than its dtype.
static inline bool slicing_sums_apart(const struct slicing *slicing, int result)
{
    return result > 0 &&
           slicing_tile_dtype(slicing, result) != slicing->problem.results[result].dtype;
}

static inline bool slicing_has_axis(const struct slicing *slicing, struct labelled_axis axis)
{
    return axis.stride != 0 && slicing->problem.extents[axis.label] > 1;
}
