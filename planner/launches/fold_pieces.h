// Whether and where to split a fold that a kernel could take whole.
#pragma once

#include "planner/steps/split.h"
#include "shaders/kernels/kernel.h"

// Whether the arrangement should be given less than the sorted step's whole fold.
bool choose_fold_pieces(struct arrangement *arrangement, const struct capabilities *capabilities,
                        const struct step *step, struct fold_pieces *pieces);
