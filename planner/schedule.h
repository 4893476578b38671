// From steps to launches.
#pragma once

#include "planner/graph.h"
#include "planner/scratch.h"

struct scheduler {
    struct plan *plan;
    const struct capabilities *capabilities;
    const struct plan_options *options;
    struct scratch scratch;
    struct arrangement *arrangement; // of the step in hand
};

// steps.c: schedules a step for each stored value of a fused graph, and one for the result.
vke_status schedule_graph(struct scheduler *scheduler, struct graph *graph);

// split.c: schedules a step of any size, in as many parts as it takes. Changes `step`.
vke_status schedule_step(struct scheduler *scheduler, struct step *step);

// normalise.c: drops unit axes, merges contiguous ones, and makes a plain copy move bits.
void step_normalise(struct step *step);

// choose.c: leaves the cheapest arrangement of a normalised step in the scheduler.
vke_status choose_arrangement(struct scheduler *scheduler, const struct step *step);

// emit.c: adds the scheduler's arrangement to the plan.
vke_status emit_arrangement(struct scheduler *scheduler);
