// Whether and where to cut a step's rows, so that each piece can leave out its masked ends.
#pragma once

#include "planner/steps/masks.h"
#include "runtime/capabilities.h"

// Each has launches of its own. With so many, a causal mask leaves 52% of the work.
enum { MAX_MASKED_PIECES = 32 };

struct masked_pieces {
    int count;      // 0 if the step stays whole
    int axis;       // a kept one, or -1 for one piece with all rows
    int64_t length; // of all but the last
    struct masked_ends ends[MAX_MASKED_PIECES];
};

// `room` is for its own use.
vke_status choose_masked_pieces(const struct step *step, const struct capabilities *capabilities,
                                struct part *room, struct masked_pieces *pieces);
// Copies the step, with only the rows of one piece.
struct step *masked_piece(const struct step *step, const struct masked_pieces *pieces, int index,
                          struct part *room);
