// Reading a computed value at computed positions.
#pragma once

#include "planner/graph/building.h"

// Replaces `*value` by a new one that has the same elements, repeated along these labels.
vke_status graph_repeat(struct graph *graph, struct label_set labels, int *value);
// Replaces a table by its elements, of the type, at an offset that is at most `last`.
vke_status graph_read_table(struct graph *graph, enum value_type type, int offset, int64_t last,
                            int *value);
// Replaces `*value` by its elements at `cells`: an i32 that counts row-major along the labels
// `places`. Where that is their size, it gives 0.
vke_status graph_look_up(struct graph *graph, struct label_set places, int cells, int *value);
