// Decides how far to rewrite a formula, by building the graphs that it would give.
#pragma once

#include "planner/graph/graph.h"

// Notes that in the `orders`. `named` is the problem with its softmaxes named. A path holds for the
// formula as it is written or as it is rewritten, whichever it fits.
vke_status choose_rewriting(const struct problem *problem, const struct problem *named,
                            const struct order_options *options, struct watch *watch,
                            struct orders *orders);
