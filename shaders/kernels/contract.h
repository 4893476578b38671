// What the contraction kernels share: seeing a step as a batch of matrix products.
#pragma once

#include "shaders/kernels/arrange.h"

// The groups of a contraction's launch, and its two operands, as in contract.glsl.
enum { BATCH, ROWS, COLUMNS, DEPTH };
enum { LEFT = 1, RIGHT = 2 };

// Whether the body reads tensors 1 and 2 and no other, and each has kept axes that the other lacks.
bool is_contraction(const struct step *step);
// Copies the step with its two operands exchanged. `nodes` is room for the copy's formula.
void contraction_exchange(const struct step *step, struct node *nodes, struct step *exchanged);
// Adds the four groups, not yet closed, each ordered by the tensor that `by` gives for it.
void contraction_add_groups(struct launch *launch, const struct step *step, const int by[4]);
// Sets the workgroups and the numbers that find_tile() reads. `band` is in tiles.
void contraction_set_tiles(struct launch *launch, int64_t row_tiles, int64_t column_tiles,
                           int64_t band);
