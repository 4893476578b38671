// Inputs that are read through brackets which may leave their axes. Where a part of a step stays
// within them, the window is only strides. Any other part reads a copy of just what it reaches,
// with the borders filled in, and that is only strides too. So no kernel knows of borders.
#pragma once

#include "planner/problem.h"
#include "shaders/parts.h"

// The arrays have an entry for each axis of the listed step, and then for each depth.
struct window_bracket {
    struct bracket facts; // without its arrays
    int64_t extent, stride;
    int64_t *factors;
    bool is_moved; // each slice starts it somewhere else
    bool is_narrow;
};

struct window {
    int tensor;
    int64_t *strides; // apart from the brackets
    int bracket_count;
    struct window_bracket *brackets;
};

// For input `tensor` of a step whose axes and depths have these labels.
vke_status window_describe(struct arena *arena, const struct problem *problem,
                           const struct step *step, const int *labels, int tensor,
                           struct window *window);

// A part of a step's axes.
struct box {
    int64_t firsts[STEP_MAX_AXES], extents[STEP_MAX_AXES];
};

// Cuts off those ends of the kept axes at which the windows leave their tensors, if that pays. The
// boxes make up the whole step.
vke_status windows_cut(struct arena *arena, const struct step *step, const struct window *windows,
                       int window_count, struct box **boxes, int *box_count);
// Narrows a listed step to a box, but for its windows.
void box_narrow(const struct box *box, const struct window *windows, int window_count,
                struct step *step);

// window_copies.c: makes a window of such a step a tensor like any other. If it has to be copied,
// that tensor is temporary 1, and `copy` is the step that writes it. Otherwise the temporary has no
// elements.
vke_status window_resolve(const struct window *window, const struct box *box, struct step *step,
                          struct part *copy, struct temporary *temporary);
// Such a copy looks each element up. These say whether enough of them lie within the tensor to be
// worth further launches, move one border after another into a step of its own until they return
// false, and have what is left read by strides.
bool window_copy_has_inside(const struct window *window, const struct step *copy);
bool window_copy_cut_border(const struct window *window, struct step *copy, struct part *border);
void window_copy_by_strides(const struct window *window, struct step *copy);
