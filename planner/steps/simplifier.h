// What is left of a step's formula in a stretch of one axis, once its masks are decided there.
#pragma once

#include "planner/intervals.h"
#include "planner/steps/fills.h"

// The inner folds' finishes, and then the body or, at the end of a kept axis, the finish.
enum { SOURCES = STEP_MAX_INNER + 1, OWN = STEP_MAX_INNER };

// Makes one formula of what that still needs within a part of the step.
struct simplifier {
    struct part narrowed, writers[FILL_DEPTH];
    const struct formula *sources[SOURCES];
    struct bounds bounds[SOURCES][STEP_MAX_NODES], inner[STEP_MAX_INNER];
    int places[SOURCES][STEP_MAX_NODES];      // in the new formula, from 1
    bool minds_sign[SOURCES][STEP_MAX_NODES]; // of a zero
    struct node nodes[STEP_MAX_NODES];
    int count, constants;
    bool has_decided, needs_fold;
};

// Leaves the narrowed step and its simpler formula. Returns whether that saves the heavy work: many
// rows share a body, a finish needs no fold, or a map reads nothing.
bool stretch_is_masked(struct simplifier *simplifier, const struct step *whole, int axis,
                       int64_t first, int64_t extent);
// Whether each element of that stretch of a fold would leave the total as it is, or
// come last in a top k.
bool stretch_is_neutral(const struct simplifier *simplifier);
