// For apart.c: a fold whose totals the rest of its step uses becomes a step of its own.
#pragma once

#include "shaders/parts.h"

// The first inner fold, and the rest, which reads what that has stored. `ways` are split.h's.
void split_inner(const struct step *step, unsigned ways, struct step_parts *parts);
// A fold that stores each row's finish, and a map that reads it.
void split_broadcast(const struct step *step, struct step_parts *parts);
