// What the contraction kernels share: seeing a step as a batch of matrix products.
#pragma once

#include "shaders/kernels/arrange.h"

// The groups of a contraction's launch, and its two operands, as in contract.glsl.
enum { BATCH, ROWS, COLUMNS, DEPTH, CONTRACTION_GROUPS };
enum { LEFT = 1, RIGHT = 2 };

// Whether the body reads tensors 1 and 2 and no other, and each has kept axes that the other lacks.
bool is_contraction(const struct step *step);
// Copies the step, perhaps with its two operands exchanged, and names each axis's group.
struct step *contraction_copy(struct part *part, const struct step *step, bool exchanges);
// Sets the workgroups and the numbers that find_tile() reads. `band` is in tiles.
void contraction_set_tiles(struct launch *launch, int64_t row_tiles, int64_t column_tiles,
                           int64_t band);
