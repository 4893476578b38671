// Launching one step, whose tensors all have their storage and their true strides.
#pragma once

#include "planner/launches/scratch.h"
#include "planner/launches/shader_budget.h"
#include "planner/steps/split.h"

struct launcher {
    const struct capabilities *capabilities;
    struct launch_limits limits;
    struct chooser chooser;
    struct emitter emitter;
    struct scratch scratch;
    struct shader_budget budget;
    bool is_on_budget;
    int tracks;                      // that the repeats around the step in hand use
    struct masked_room *masked_room; // null until it is needed
};

// For a step that no earlier choice of kernel bears on. It may change the step.
vke_status launch_afresh(struct launcher *launcher, struct step *step);
// masked_launches.c: the same in pieces of its rows, if a mask then lets them leave out enough.
vke_status launch_masked(struct launcher *launcher, struct step *step);
// Gives the parts their temporaries for as long as they take to launch. A null `preferred` starts
// each afresh, but the chooser's own parts have their launches already.
vke_status launch_parts(struct launcher *launcher, struct step_parts *parts,
                        const struct choice *preferred);
