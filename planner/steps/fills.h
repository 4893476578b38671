// What a mask leaves in a temporary. Where it hides a block of the step that writes one, the block
// often holds a single number, and a step that reads only that block need not load it.
#pragma once

#include "shaders/parts.h"

// How many writers are looked through: a softmax, and the step that masked its scores.
enum { FILL_DEPTH = 2 };

// Whether a mask may make the step's result such a temporary.
bool step_may_fill(const struct step *step);
// Whether a mask that the tensor holds, or is made of, may change along the axis.
bool tensor_has_mask_along(const struct step *step, int tensor, const struct step_axis *axis);

// Replaces what a narrowed step reads of such blocks by constants, or by fewer of their elements.
// It may be an end of a fold along `end`, and otherwise that is null. Returns whether it changed.
bool step_take_fills(struct step *step, const struct step_axis *end, struct part room[FILL_DEPTH]);
