// Whether and how to split a scan, a sort or a scatter.
#pragma once

#include "planner/launches/choose.h"
#include "planner/steps/split.h"

// For a normalised and sorted step whose rows need no cut. Fills in empty `parts`, or else leaves
// the step's arrangement with the chooser.
vke_status choose_ordered_parts(const struct chooser *chooser, const struct step *step,
                                struct choice preferred, struct step_parts *parts);
