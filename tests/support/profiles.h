// The capabilities of devices that are not at hand: made up, or narrowed from those of a real one.
#pragma once

#include "runtime/capabilities.h"

// For planning alone: a GPU of no known make, with every optional feature but matrix units, and
// lavapipe on two cores.
struct capabilities made_up_gpu(void);
struct capabilities made_up_cpu(enum loads loads);

struct profile {
    const char *name;
    // Only takes away, or changes what is a matter of speed, so that any device can run the result.
    void (*narrow)(struct capabilities *capabilities);
    // A bit for each dtype that it takes away. Tests may be skipped for these, and no others.
    unsigned lacks;
};

// Null if there is none of this name.
const struct profile *profile_named(const char *name);
