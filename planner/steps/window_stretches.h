// What windows.c and window_copies.c share. Each `count` is that of the step's axes and depths.
#pragma once

#include "planner/steps/windows.h"

enum { GRANULE = 8 }; // elements, which fill the lanes of a run

static inline int count_axes(const struct step *step)
{
    return step->axis_count + (step->kind == STEP_NESTED ? step->inner_count : 0);
}

// The positions that a bracket takes within a box: the first, and the grid that all lie on.
struct stretch {
    int64_t first, low, high, step;
};

struct stretch stretch_of(const struct window_bracket *bracket, const struct box *box, int count);
bool strays(const struct window_bracket *bracket, const struct box *box, int count);
bool window_moves(const struct window *window, int axis);
// The elements of a copy that has an axis for each bracket, or else the step's own axes.
int64_t copy_size(const struct window *window, const struct box *box, int count,
                  bool is_by_brackets);
