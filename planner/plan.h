// The planner's one door. In: a problem, a device's capabilities and some limits. Out: a plan,
// which is an order, a slicing, and the launches of a slice. It is a pure function of those.
//
//   problem --slicing/--> a slice's problem --graph/--> graph --steps/--> steps --launches/-->
//   schedule
#pragma once

#include "planner/launches/launches.h"
#include "planner/slicing/slicing.h"

enum { PLAN_MAX_SCHEDULES = 1 << MAX_RAGGED_LABELS };

// As in vke_plan_params.
struct plan_limits {
    double memory, work;
    int64_t min_slices;
    const struct sliced_label *sliced; // where slicing starts from
    int sliced_count;
    bool slicing_is_final;
    bool describes_refused_work; // which is otherwise an error
};

// Each part goes to one stage. A zeroed struct asks for the defaults.
struct plan_options {
    struct plan_limits limits;
    struct order_options order;
    struct kernel_options kernels;
};

struct plan {
    struct arena arena;
    struct orders orders;
    struct slicing slicing;
    int schedule_count;
    struct schedule schedules[PLAN_MAX_SCHEDULES]; // one for each variant of slice
    double multiply_adds, peak_bytes;
    const char *refusal; // why it cannot run, or null; its largest steps may then have no launches
};

// The plan keeps no pointer into the arguments but the known orders, and must be freed even if this
// fails.
vke_status plan_create(const struct problem *problem, const struct capabilities *capabilities,
                       const struct plan_options *options, struct plan *plan);
void plan_free(struct plan *plan);
