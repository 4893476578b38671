// Whether a launch writes its result through a view; see output_view.glsl.
//
// lavapipe checks the bounds of every such store, unless it is outside all loops and branches. A
// launch whose stores are so is *straight*. Each of its subgroups takes one part, and lavapipe's
// own loop over a workgroup's subgroups stands in for the template's. What overhangs cannot be left
// out, so it repeats what another part stores. Other launches take a view only where scatters are
// slow.
#pragma once

#include "shaders/launch.h"

enum {
    STRAIGHT_UNIT = 16, // bytes, of which LLVM then makes one store
    SCATTERED_UNIT = 8, // the most that a lane stores at once without a view
};

// In bytes, of the places in tensor 0 where runs along the lead axis start. It is 0 unless their
// elements are neighbours.
int launch_alignment(const struct launch *launch, const struct group *along);
// The same of every place that is a multiple of `count` elements from either end of a line.
int64_t launch_alignment_in_steps(const struct launch *launch, const struct group *along,
                                  int64_t count);

// For a launch whose vectors of tensor 0 have neighbouring elements, and start at multiples of so
// many bytes.
void launch_view_vectors(struct launch *launch, const struct capabilities *capabilities,
                         int64_t alignment);
// The same for one that stores runs along the lead axis of `along`, once it has chosen their
// access.
void launch_view_runs(struct launch *launch, const struct capabilities *capabilities,
                      const struct group *along);

// Takes precedence over those, and returns whether the launch is now straight. One that `repeats`
// some elements cannot be, if its step is in place.
bool launch_go_straight(struct launch *launch, const struct capabilities *capabilities,
                        int64_t alignment, bool repeats);
// The same for lines of `length` elements along the lead axis, whose last piece is moved back until
// it is whole.
bool launch_straighten_pieces(struct launch *launch, const struct capabilities *capabilities,
                              const struct group *along, int64_t length, int64_t piece);
// Makes the workgroups of a straight launch into subgroups of fewer.
void launch_deal_subgroups(struct launch *launch, const struct capabilities *capabilities);
