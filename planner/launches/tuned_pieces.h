// Cuts a fold into more pieces, or fewer, than fold_pieces.h would, where tuning found that better.
#pragma once

#include "planner/launches/tuning.h"
#include "planner/steps/split.h"

// As choose_fold_pieces(), for a step that runs as `choice` says.
bool choose_tuned_pieces(struct arrangement *arrangement, const struct capabilities *capabilities,
                         const struct step *step, struct choice choice, struct fold_pieces *pieces);
