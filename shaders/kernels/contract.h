// What the contraction kernels share: seeing a step as a batch of matrix products.
#pragma once

#include "shaders/kernels/arrange.h"

// The groups of a contraction's launch, and its two operands, as in contract.glsl.
enum { BATCH, ROWS, COLUMNS, DEPTH, CONTRACTION_GROUPS };
enum { LEFT = 1, RIGHT = 2 };

// Of scratch memory, which even the smallest product may take.
enum { NEGLIGIBLE_SCRATCH_BYTES = 64 * 1024 };

// Whether one of the step's bodies reads tensors 1 and 2, from memory, and no other.
bool reads_two_operands(const struct step *step, const struct formula *body);
// Exchanges those two in a copy of the step, whose body that is.
void exchange_operands(struct part *copy, const struct step *step, struct formula *body);
// Whether the body reads two operands, and each has kept axes that the other lacks.
bool is_contraction(const struct step *step);
// The step as one whose tensors 1 and 2 are such operands, or null. Its body may also read tensors
// that are *held*: they stay the same along the depth, as `c` does in `sum[k](w * (x - c))`.
const struct step *as_contraction_with_held(struct part *room, const struct step *step);
// Has the launch of such a step load those with the late inputs.
void launch_hold_others(struct launch *launch);
static inline int launch_held_count(const struct launch *launch)
{
    return __builtin_popcount(formula_tensors(&launch->step->body) & ~launch->early_tensors);
}
// Copies the step, perhaps with its two operands exchanged, and names each axis's group.
struct step *contraction_copy(struct part *part, const struct step *step, bool exchanges);
// Sets the workgroups and the numbers that find_tile() reads. `band` is in tiles.
void contraction_set_tiles(struct launch *launch, int64_t row_tiles, int64_t column_tiles,
                           int64_t band);
