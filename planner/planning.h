// A plan while it is being made: what plan.c and its helpers share.
#pragma once

#include "planner/graph/hiding.h"
#include "planner/plan.h"

enum { FRUGAL_MAX_OPERANDS = 16 }; // a larger network saves memory only when it must

// A zeroed struct leaves the problem as it is.
struct unstored {
    struct blocking blocking;
    bool recomputes; // see graph_recompute()
};

struct planning {
    const struct problem *problem;
    const struct plan_options *options;
    const struct capabilities *capabilities;
    struct plan *plan;
    struct plan_limits limits; // with the defaults filled in
    double result_bytes;       // that count against the limit
    bool is_frugal;            // its limits are its own, and need not be met
    // Of the slicings that were tried: the least that the largest tensor came to, and the least
    // peak of those in which that could be allocated.
    double least_largest_bytes, least_peak_bytes;

    struct order_options order;
    struct confines confines;
    bool order_is_cut; // it was searched for together with the slicing, and so is left as it is
    struct unstored unstored;
    struct moderation moderation; // that its graph assumes
    double operand_bound;         // that masks may, or 0. It is the graph's, if that has one
    struct hiding hiding;

    struct arena arena; // holds the rest, which is of the slicing in hand
    struct problem slice;
    struct graph graph;
};

// scheduling.c

void plan_free_schedules(struct plan *plan);
// Makes the problem and the graph of one variant of slice.
vke_status planning_build_slice(struct planning *planning, int variant, bool refines);
double all_operand_bytes(const struct problem *problem);
// What a plan keeps its scratch memory within, without being told to.
double frugal_scratch_bytes(const struct problem *problem);
// What the limit leaves beside the result.
double planning_scratch_room(const struct planning *planning);
bool planning_fits(const struct planning *planning);
// What the limit leaves for keeping results between slices. No limit does not mean all memory.
double planning_spare_bytes(const struct planning *planning);
// Estimates from the graph of a full slice. Until that fits, the work is the least that any finer
// slicing could come to.
vke_status planning_estimate(struct planning *planning);
// Starts from the graph of a full slice, and leaves that of the last variant. Tables may add
// `spare` bytes, and there are none if that is negative.
vke_status planning_schedule(struct planning *planning, double room, double spare);

// unstored.c

// Starts from the graph of the whole, and leaves one. With `counts_on_slices` it leaves alone what
// slicing could make small.
vke_status planning_choose_unstored(struct planning *planning, bool counts_on_slices);
// Likewise, after that. Nests copies of a shallow fold, where that takes less than storing it.
vke_status planning_try_copies(struct planning *planning);
// For the next graph. Returns false if the one in hand has no block of several rows.
bool planning_shorten_blocks(struct planning *planning);

// moderation.c: starts from the graph of the whole, and leaves one.

vke_status planning_choose_moderation(struct planning *planning);

// refusal.c

double all_result_bytes(const struct problem *problem);
// Whether no slicing could help.
bool planning_is_hopeless(const struct planning *planning);
// Sets the plan's refusal.
vke_status planning_word_refusal(struct planning *planning);
