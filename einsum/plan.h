// Plans as users see them: a recipe, and a description of the program that was first made for it.
#pragma once

#include "einsum/run.h"

struct vke_plan {
    struct recipe recipe; // further programs keep to the first's order and slices
    struct arena arena;
    vke_plan_params request;
    struct cache programs;
    struct program *program;
    vke_plan_info info;
    vke_plan_step *steps;
};

// plan_run.c: checks the arguments of a run, whose `target` may be null, and says how to run it.
vke_status plan_prepare_run(const vke_plan *plan, int count, vke_tensor *const operands[],
                            const vke_tensor *target, const vke_run_params *params,
                            struct recipe *recipe, struct run_options *options);
