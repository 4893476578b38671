// Plans as users see them: a recipe, and a description of the program that was first made for it.
#pragma once

#include "einsum/recipe.h"

struct vke_plan {
    struct recipe recipe; // further programs keep to the first's order and slices
    struct arena arena;
    vke_plan_params request;
    struct cache programs;
    struct program *program;
    vke_plan_info info;
    vke_plan_step *steps;
};
