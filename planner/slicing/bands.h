// Which sliced label may be worth cutting into bands: one whose index is compared with other
// positions, and so may make a mask.
#pragma once

#include "planner/slicing/slicing.h"

// Sets the slicing's banded label, and gives the most bands that it can have, or 1 if there is
// none.
vke_status bands_propose(struct arena *arena, const struct problem *problem,
                         struct slicing *slicing, int *count);
