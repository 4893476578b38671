// Operations on sets of labels. Results live in the arena, or share an argument's array.
#pragma once

#include "runtime/arena.h"
#include "shaders/formula.h"

// Sorts `labels` and drops repeats, in place.
struct label_set labels_from(int *labels, int count);
// The label's place in the set, or -1.
int labels_find(struct label_set set, int label);
bool labels_equal(struct label_set left, struct label_set right);
// Whether they have a label in common.
bool labels_meet(struct label_set left, struct label_set right);
vke_status labels_union(struct arena *arena, struct label_set left, struct label_set right,
                        struct label_set *result);
vke_status labels_without(struct arena *arena, struct label_set set, struct label_set removed,
                          struct label_set *result);
// The product of the extents. A double, as it may be far beyond 2^64.
double labels_size(struct label_set set, const int64_t *extents);

static inline bool labels_contain(struct label_set set, int label)
{
    return labels_find(set, label) >= 0;
}
