// The three ways of scattering: by sorting the cells, into bins, and by equations.
#pragma once

#include "planner/steps/split_ordered.h"

// A map that finishes all of a scatter's cells as empty.
void add_empty_cells(const struct step *step, struct step_parts *parts);
// A temporary, and a map that fills it with what the step's fold starts from.
struct step_tensor add_neutral_temporary(const struct step *step, enum value_type type,
                                         int64_t elements, struct step_parts *parts);

// The slowest axis of a listed scatter's rows that have cells of their own, or -1.
int find_own_rows(const struct step *step);
// A listed scatter whose rows have cells of their own, as a map that numbers those through, and a
// scatter of all rows at once. Returns false if all rows have the same cells.
bool split_rows_of_cells(const struct step *step, struct step_parts *parts);
// Any other listed scatter as a radix sort of its cells, a map that finishes all cells as empty,
// and a scatter that has the sorted cells as its last tensor.
void split_scatter(const struct step *step, struct digits digits, struct step_parts *parts);
// Such a one as a step for a kernel, and unless that has one tile, one for what it hands over.
void split_segments(const struct step *step, struct step_parts *parts);

// window_scatters.c: a scatter with equations, as simpler ones, or as a plain fold. It stores no
// more than `bytes` at a time, where it can.
void split_window_scatter(const struct step *step, int64_t bytes, struct step_parts *parts);

// bins.c: a listed scatter without a sort. Whether its fold allows that, and the type of its bins.
bool scatter_has_bins(const struct step *step);
enum value_type bin_type(const struct step *step);
// So many lanes on each of so many cores share a folded axis, which has a position for them all.
struct bin_copies {
    int axis;
    int64_t lanes, cores;
    bool are_rows_fastest; // in the bins, and not the cells
};
// A map that empties the bins, a STEP_BINS, and a fold of their copies that finishes the cells.
void split_bins(const struct step *step, struct bin_copies copies, struct step_parts *parts);
