// What reduce_columns.c and reduce_rows.c share.
#pragma once

#include "shaders/kernels/arrange.h"

// An accumulator takes at most BLOCKS blocks of about BLOCK elements; longer folds take several
// passes. Summing equal numbers is the worst common case, and in f32 this keeps it within 5e-7 per
// pass.
enum { BLOCK = 16, BLOCKS = 32 };

// Those that a step's broadcast reads or writes.
unsigned reduce_broadcast_tensors(const struct step *step);
unsigned reduce_body_tensors(const struct step *step);
int reduce_depth(const struct arrangement *arrangement);
int reduce_element_weight(const struct weights *weights);
// Starts the launch that both templates take: the kept axes, then the folded ones, in the
// order of the `leader` and of the largest input. Returns null if the formula is too long to
// unroll.
struct launch *reduce_start(const struct step *step, const struct capabilities *capabilities,
                            struct arrangement *arrangement, const char *template_name, int depth,
                            int leader);
// Whether the step folds moments, and only of elements that are cheap to compute twice.
bool reduce_takes_plain_moments(const struct launch *launch);
// Moments are taken of so many `terms` at a time, and only then combined, which is a long chain.
int reduce_weight_in_blocks(const struct formula *body, int weight, int terms);
// For one team to go through one run along `along`, with a formula of this weight.
double reduce_run_cost(const struct launch *launch, const struct rates *rates,
                       const struct group *along, unsigned tensors, int weight);
double reduce_finish_cost(const struct launch *launch, const struct rates *rates);
