// The gradient of what only moves elements along a label: a sort, a top k or a running extreme.
#pragma once

#include "planner/gradient/links.h"

// Replaces the cotangent of the link's value by its sum at the places that the elements came from.
vke_status link_move_back(struct graph *graph, const struct link *link, int *cotangent);
