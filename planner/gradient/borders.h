// The gradient by a window whose borders wrap or reflect.
#pragma once

#include "planner/graph/building.h"

// As graph_scatter() of a sum. A large one becomes several scatters that drop what strays, one for
// each image of the operand that the window reaches, and those need no list of cells.
vke_status scatter_through_borders(struct graph *graph, const struct problem_tensor *operand,
                                   int *value);
