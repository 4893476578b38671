// Whether and where to cut a step's rows, so that each piece can leave out its masked ends.
#pragma once

#include "planner/launches/choose.h"
#include "planner/steps/masks.h"

// Each has launches of its own. With the first number, a causal mask leaves 52% of the work. More
// pay for a narrow window over a long axis, and are taken only by their estimated cost.
enum { AMPLE_MASKED_PIECES = 32, MAX_MASKED_PIECES = 128 };

struct masked_pieces {
    int count;      // 0 if the step stays whole
    int axis;       // a kept one, or -1 for one piece with all rows
    int64_t length; // of all but the last
    struct masked_ends ends[MAX_MASKED_PIECES];
};

struct masked_room {
    struct part piece;
    struct step_parts parts;
};

// A first look, which the calls below need to have passed.
bool step_may_have_masked_ends(const struct step *step);
// A fold over both axes of its mask, as over all pairs i < j, has no rows to cut. This gives the
// axis that could be those, or -1 for any other step.
int find_folded_rows(const struct step *step);
vke_status choose_masked_pieces(const struct chooser *chooser, const struct step *step,
                                struct masked_room *room, struct masked_pieces *pieces);
// Leaves the steps of one piece in the room's parts.
vke_status split_masked_piece(const struct step *step, const struct masked_pieces *pieces,
                              int index, struct masked_room *room);
