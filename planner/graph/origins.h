// What each node of a problem's formula depends on, by which masks are told from other tests.
#pragma once

#include "runtime/arena.h"
#include "shaders/formula.h"

// A node has the latest of its arguments'.
enum origin { FROM_NUMBERS, FROM_POSITIONS, FROM_COMPARED_POSITIONS, FROM_DATA };

vke_status find_origins(struct arena *arena, const struct formula *formula, enum origin **origins);
