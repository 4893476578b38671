// Where a comparison of positions masks out a whole end of a fold, the body there is far simpler:
// a constant, or zero times one operand. That end is then folded on its own, once for all rows,
// and joins each row's total. So is a gap between the ends. Only neutral elements are left out, so
// a NaN or an infinity that a zero weight meets has the same effect as ever. Where it masks out an
// end of the result, that needs no fold at all.
#pragma once

#include "shaders/parts.h"

// Along an axis, of which they leave at least one position.
struct masked_ends {
    int axis;
    int64_t first, last; // how many positions each has
    // Unless this is 0, so is the middle of what they leave, but for so many positions either side.
    int64_t beside_gap;
};

// The longest kept or folded axis, but for one, along which a mask in the `tensors` may change, or
// -1.
int step_mask_axis(const struct step *step, unsigned tensors, bool is_folded, int other_than);

// Finds them, in multiples of `granule` from the axis's start.
vke_status find_masked_ends(const struct step *step, int axis, int64_t granule,
                            struct masked_ends *ends);

// How many positions are masked, of an axis of this extent.
static inline int64_t masked_length(struct masked_ends ends, int64_t extent)
{
    return ends.beside_gap > 0 ? extent - 2 * ends.beside_gap : ends.first + ends.last;
}

// A step for each end or gap, and one for the rest. That finishes too if it has the inputs to
// spare.
vke_status split_masked(const struct step *step, struct masked_ends ends, struct step_parts *parts);
