// What the operations that write index expressions share.
#pragma once

#include "einsum/operations/writing.h"
#include "shaders/functions.h"

// The labels of all axes, with `instead` for one of them.
static inline void write_labels_but(struct text *spec, int rank, int axis, const char *instead)
{
    write_labels(spec, rank, (axis_set)1 << axis, instead);
}

// What ends a bracket with this border, such as "|wrap", and "" for the default.
vke_status border_text(const char *operation, vke_border border, const char **text);
vke_status reduction_row(const char *operation, vke_reduction reduction,
                         const struct reduction **row);
// Waits for the one real number that a spec gives. An integer is exact up to 2^53.
vke_status fetch_number(const char *spec, int count, vke_tensor *const operands[], double *number);
