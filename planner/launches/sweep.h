// Launches the steps of a sweep for each block; see graph/sweeps.h.
#pragma once

#include "planner/launches/launcher.h"

// `places` has an entry for each temporary, whose storage is 0 while it has none. Those that are
// written whole keep theirs.
vke_status launch_sweep(struct launcher *launcher, const struct sweep *sweep,
                        struct step_tensor *places);
