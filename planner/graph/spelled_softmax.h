// A softmax that is spelled out with `exp` is said as `softmax`, so that it nests and its mask is
// skipped. With `e = exp(s - max[k](s))`, these are the spellings:
//
//   exp(s - logsumexp[k](s))     exp(logsoftmax[k](s))
//   sum[k](e * c) / sum[k](e)    sum[k](e / sum[k](e) * c)
//
// Elsewhere `e / sum[k](e)` stays, as an infinite score makes all of its row NaN and not just its
// own share. So does an exponential without the maximum, which may overflow.
#pragma once

#include "planner/problem.h"

// Gives the problem's own formula if it has none, and else one in the arena.
vke_status name_softmaxes(struct arena *arena, const struct problem *problem,
                          struct formula *formula);
