// The splits of scans and sorts, which cut the folded axis, their last. And what scatters share
// with them.
#pragma once

#include "planner/steps/split.h"

// The totals of blocks of `length`, their scan, and the scan of each block from there. With
// `are_blocks_near` the totals of one row are neighbours.
void split_scan(const struct step *step, int64_t length, bool are_blocks_near,
                struct step_parts *parts);
// Sorts of pieces of the row, and then a sort of what those kept. Each of `blocks` has so many
// pieces that take `turns` at its elements.
void split_selection(const struct step *step, int64_t blocks, int64_t turns,
                     struct step_parts *parts);
// A map into dense rows, a radix sort of those, and a map that finishes them.
void split_sort(const struct step *step, struct digits digits, struct step_parts *parts);
// The first digit and the others, or the passes of the only one.
void split_digits(const struct step *step, struct step_parts *parts);

// A row is a position along the kept axes that have no places.
int64_t count_rows(const struct step *step);
// Gives the axes of rows consecutive strides from `stride` on, and returns the next.
int64_t lay_out_rows(struct step *step, int tensor, const struct step *like, int64_t stride);
// The same for the folded axes, from 1 on.
int64_t lay_out_folded(struct step *step, int tensor, const struct step *like);
// Shares a folded axis among blocks, and each block among pieces that take turns at it. Both become
// kept axes, and what is left over is left out.
struct sharers {
    int64_t count, result_stride;
};
void share_in_turns(struct step *step, int axis, struct sharers blocks, struct sharers turns);
// Adds the radix sort of rows that are in the parts' first temporary, with a second one like it.
// Gives the one that they end up in.
struct step_tensor add_radix_sort(enum reduction_id fold, int64_t rows, int64_t length,
                                  struct digits digits, struct step_parts *parts);
// A map of the step's finish, for all its rows and places. Node 0 is still the total.
struct step *add_finishing(const struct step *step, struct step_parts *parts);
// A part with the step's kind, finish and result, whose body is input 1, a temporary.
struct part *add_finish_of_temporary(const struct step *step, struct step_tensor read,
                                     struct step_parts *parts);
