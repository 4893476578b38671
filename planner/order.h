// The order in which to contract a network. It sees labels and extents, and nothing else.
#pragma once

#include "planner/labels.h"

// A label is folded in the step that joins the last two terms that have it, unless it is kept.
// Every label that is not kept is in at least two terms.
struct network {
    int term_count, label_count;
    const struct label_set *terms;
    struct label_set kept;
    const int64_t *extents;
};

// Terms are numbered from 0, and the result of pair N is term `term_count + N`.
struct pair {
    int left, right;
};

// Fills in `term_count - 1` pairs.
vke_status order_network(const struct network *network, struct pair *pairs);
