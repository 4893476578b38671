// A mask that is multiplied leaves zeros of either sign, which can be filled in without computing
// them only where that sign is lost.
#pragma once

#include "planner/graph/graph.h"

// Whether the sign of a zero in this argument could show, given whether that of the node's own
// does.
bool node_shows_zero_sign(const struct node *node, int place, bool own_shows);
// Sets each value's `hides_zero_sign`.
void graph_find_hidden_signs(struct graph *graph);
