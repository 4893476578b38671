// The planner's one door. In: a problem, a device's capabilities and some limits. Out: a plan,
// which is an order, a slicing, and the launches of a slice. It is a pure function of those.
//
//   problem --slicing/--> a slice's problem --graph/--> graph --steps/--> steps --launches/-->
//   schedule
#pragma once

#include "planner/launches/launches.h"
#include "planner/slicing/reuse.h"

enum { PLAN_MAX_SCHEDULES = SLICING_MAX_BANDS << MAX_RAGGED_LABELS };

// The default limit on scratch memory. The rest is for the operands, and for other programs.
#define PLAN_DEFAULT_HEAP_SHARE 0.5

// What a launch counts for in a plan's cost, beyond its work, in nanoseconds.
#define LAUNCH_COST 2e4

// As in vke_plan_params.
struct plan_limits {
    double memory, work;
    int64_t min_slices;
    double room;          // a further limit on the memory beyond the result, unless it is 0
    bool result_is_given; // and so is not allocated, and does not count
    const struct sliced_label *sliced; // where slicing starts from
    int sliced_count;
    bool sliced_are_nested; // as a plan has them, whose numbering of the slices is to hold
    bool slicing_is_final;
    bool describes_refused_work; // which is otherwise an error
};

// Each part goes to one stage. A zeroed struct asks for the defaults.
struct plan_options {
    struct plan_limits limits;
    struct order_options order;
    struct kernel_options kernels;
    struct watch *watch;  // for all of them
    bool doubts_operands; // so that the plan holds for any
};

struct plan {
    struct arena arena;
    struct orders orders;
    struct slicing slicing;
    int schedule_count;
    struct schedule schedules[PLAN_MAX_SCHEDULES]; // one for each variant of slice
    struct reuse reuses[PLAN_MAX_SCHEDULES];       // likewise, if anything is sliced
    double multiply_adds, cost;                    // the latter in estimated nanoseconds
    double peak_bytes, scratch_bytes;              // with the result, and without
    // Unless the first is 0, it holds only for real operands of a lesser magnitude, whose elements
    // are 0 or at least the second; see moderation.c.
    double operand_bound, operand_floor;
    const char *refusal; // why it cannot run, or null; its largest steps may then have no launches
};

// The plan keeps no pointer into the arguments but the known orders, and must be freed even if this
// fails.
vke_status plan_create(const struct problem *problem, const struct capabilities *capabilities,
                       const struct plan_options *options, struct plan *plan);
void plan_free(struct plan *plan);
