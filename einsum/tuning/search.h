// Finds the best kernel and tile, and then the best number of pieces, for each costly step of a
// trial, one step after another.
#pragma once

#include "einsum/tuning/trial.h"
#include "runtime/text.h"

enum { SEARCH_MAX_STEPS = 16 };

struct findings {
    int winner_count;
    struct tuning_entry winners[SEARCH_MAX_STEPS];
    int candidates, rejected;
    double untuned_seconds, tuned_seconds;
    struct text kernel; // that does most of the work, with the winners
};

// Starts no candidate after `deadline`, a time on seconds_now()'s clock. `findings` starts zeroed,
// and its text must be freed even if this fails.
vke_status search_trial(struct trial *trial, double deadline, struct findings *findings);
