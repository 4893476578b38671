// A softmax may be masked by a very low score, such as -1e9, or by adding one. Where the other
// scores are bounded and each row has one of them, the masked weights are exactly 0. The mask can
// then be said as `where(mask, score, -inf)`, whose work both passes skip.
#pragma once

#include "planner/problem.h"

// Nodes of the formula. `mask` depends on positions alone, and is 0 or 1.
struct hidden_scores {
    int softmax, mask;
    bool are_where_true;
};

struct hiding {
    struct hidden_scores *each;
    int count;
};

// Finds the masks that are not said so already. They hold for real operands within `*bound`, which
// is halved as far as they need, down to `least`.
vke_status hiding_find(struct arena *arena, const struct problem *problem, double least,
                       double *bound, struct hiding *hiding);

// For the formula of that problem, or of a slice of it.
vke_status hiding_apply(struct arena *arena, struct hiding hiding, struct formula *formula);
