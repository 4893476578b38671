// A problem planned within limits on memory and work: its orders, its slicing, and the plan of a
// slice.
#pragma once

#include "planner/slicing.h"

enum { STRATEGY_MAX_PLANS = 1 << MAX_RAGGED_LABELS };

struct strategy {
    struct arena arena;
    struct orders orders;
    struct slicing slicing;
    int plan_count;
    struct plan plans[STRATEGY_MAX_PLANS]; // one for each variant of slice
    double multiply_adds, peak_bytes;
    const char *refusal; // why it cannot run, or null; the plans are then sketches
};

// Work that cannot run is an error, unless the options ask to describe it. The strategy keeps no
// pointer into the arguments but `options->orders`, and must be freed even if this fails.
vke_status strategy_create(const struct problem *problem, const struct capabilities *capabilities,
                           const struct plan_options *options, struct strategy *strategy);
void strategy_free(struct strategy *strategy);
