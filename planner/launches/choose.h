// Chooses a step's kernel and tile: the preferred one, else the tuned one, else the cheapest
// default.
#pragma once

#include "planner/launches/tuning.h"

enum { MAX_REJECTED_TILES = 24 }; // more than any one step can choose among

struct planned_launch;

// A zeroed struct asks for the defaults.
struct kernel_options {
    struct choice forced;        // preferred for every step; without a tile, its kernel's cheapest
    const struct tuning *tuning; // what has been measured on the device
    const struct tile *rejected[MAX_REJECTED_TILES]; // by the driver, and so never chosen
    int rejected_count;
    // If set, hears of each launch that is planned, with all that the schedule does not keep of it.
    vke_status (*observe)(void *context, const struct launch *launch,
                          const struct planned_launch *planned);
    void *context;
    bool may_narrow; // as in the capabilities, where the kernels find it
};

struct chooser {
    const struct capabilities *capabilities;
    const struct kernel_options *options;
    struct arrangement *arrangement; // of the step that was last chosen for
};

// The steps are normalised. `preferred` may have no kernel.
vke_status choose_arrangement(const struct chooser *chooser, const struct step *step,
                              struct choice preferred);
// The same for a step that may do better `apart`, as split_apart() has it. Of `preferred` only
// what tuning found counts.
vke_status choose_whole(const struct chooser *chooser, const struct step *step,
                        struct choice preferred, const struct step_parts *apart, bool *is_whole);
// The default tile with the lowest estimate among some families, which are bits. Its kernel is null
// if none takes the step.
struct choice cheapest_among(const struct chooser *chooser, const struct step *step,
                             unsigned families);
// The APART_ bits that may pay on the device.
unsigned ways_apart(const struct capabilities *capabilities);
// Of the parts of a step, each run whole or apart in turn, whichever is cheaper.
vke_status estimate_parts(const struct chooser *chooser, const struct step_parts *parts,
                          double *cost);
