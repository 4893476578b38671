// The macros and the costs of the passes over a row, for the kernels that include row_folds.glsl.
#pragma once

#include "shaders/kernels/reduce.h"

// A row's last block, where that is code of its own: the vectors that it goes through, and how many
// of them are sure to be full.
struct row_tail {
    int64_t elements;
    int vectors, whole;
};

// For rows of so many blocks and then the tail, which may be empty. Follows the choice of runs.
// Returns whether the broadcast pairs odd rows.
bool row_define_blocks(struct launch *launch, int64_t trips, struct row_tail tail, bool are_whole);
// In bytes, of the places where a broadcast starts to write vectors.
int row_alignment(const struct launch *launch, bool pairs_odd_rows);
// For one team to go through one run of a row, once it is found: in all of the folds, which take so
// many `terms` at a time, and in the broadcast.
double row_folds_cost(const struct launch *launch, const struct rates *rates,
                      const struct tile *tile, int terms);
double row_broadcast_cost(const struct launch *launch, const struct rates *rates,
                          const struct tile *tile);
// Of combining two totals of each fold.
int row_combining_weight(const struct step *step);
