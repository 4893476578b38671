// Whether a launch writes its result through a view; see output_view.glsl.
#pragma once

#include "shaders/launch.h"

// For a launch whose vectors of tensor 0 have neighbouring elements, and start at multiples of so
// many bytes.
void launch_view_vectors(struct launch *launch, const struct capabilities *capabilities,
                         int64_t alignment);
// The same for one that stores runs along the lead axis of `along`, once it has chosen their
// access.
void launch_view_runs(struct launch *launch, const struct capabilities *capabilities,
                      const struct group *along);
// The same for one in which each lane has `count` neighbours along that axis.
void launch_view_neighbours(struct launch *launch, const struct capabilities *capabilities,
                            const struct group *along, int count);
