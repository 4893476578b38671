// Lets the caller end a planning that takes long. Every loop whose length the problem sets looks
// here.
#pragma once

#include "runtime/status.h"

// Start it with only the first two set.
struct watch {
    bool (*goes_on)(void *context, double fraction); // may be null
    void *context;
    double next_question; // on the clock
    bool is_cancelled;
    double fraction;       // of a long search, which sets it
    double start, seconds; // of a timed search, whose fraction they give; or 0
};

// Cheap, as it asks only ten times a second. Once it has failed it always does. A null watch never
// does.
vke_status watch_check(struct watch *watch);
