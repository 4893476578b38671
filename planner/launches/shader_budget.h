// Keeps a schedule of many steps from compiling a shader for each. A step makes do with a shader
// that the schedule has already, or with a scalar kernel, of which there are few shaders, until the
// time so lost would have paid for a better one. That is renting skis until their price is spent.
// A contraction's shader is dear and suits few steps, so a reduction's is bought first.
#pragma once

#include "planner/launches/emit.h"

enum { BOUGHT_CHOICES = 8 }; // each is tried for every later step, so only the latest are kept

enum account { IN_PLAIN_STEPS, IN_TOTALS, IN_CONTRACTIONS, ACCOUNT_COUNT };

struct shader_budget {
    const struct chooser *chooser;
    struct emitter *emitter;
    double runs;                     // of the step in hand, over all slices
    double time_lost[ACCOUNT_COUNT]; // since its last new shader, in estimated nanoseconds
    struct choice bought[BOUGHT_CHOICES];
    int bought_count;
};

// Whether a schedule of so many steps is on a budget.
bool budget_applies(int step_count, bool has_gradients);
// The kernel to prefer for a step that fits a launch, and for its parts. It may normalise the step.
vke_status budget_choose(struct shader_budget *budget, struct step *step, struct choice *chosen);
// Widens a launch's classes of rank where that costs little, so that more launches share its
// shader.
void budget_pad(struct arrangement *arrangement, const struct capabilities *capabilities);
