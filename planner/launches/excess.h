// What keeps one launch from indexing a step in 32 bits, or from having a view of its result.
#pragma once

#include "runtime/capabilities.h"
#include "shaders/step.h"

// An axis to cut, or -1, and the length of its pieces.
struct excess {
    int axis;
    int64_t length;
};

// The longest of the folded axes, or of the kept ones along which a step may be cut, or -1.
int longest_axis(const struct step *step, bool is_folded);
// For something that is `size` and may be `limit`.
struct excess excess_along(const struct step *step, int axis, int64_t size, int64_t limit);
// Whether a launch could not even index one row: along the depths, or where the step has an order,
// along its folded axes and its places.
bool is_too_deep(const struct step *step, const struct capabilities *capabilities);
// Finds none in a tensor of a step that is too deep.
struct excess find_excess(const struct step *step, const struct capabilities *capabilities);
// The same for a step that mostly writes, and whose result no view spans. Finds none unless each
// piece is compact in all tensors: a permutation of that size waits for memory either way.
struct excess find_view_excess(const struct step *step, const struct capabilities *capabilities);
