// What lavapipe's contraction kernels share: packing an operand into panels, one for each tile's
// rows or columns, in which the depth is the slow axis, so that the kernel reads it straight
// through.
#pragma once

#include "shaders/kernels/contract.h"

// Which operand is the left one, and which are packed.
struct preparation {
    bool is_exchanged, packs_left, packs_right;
    bool goes_down;          // a workgroup takes few columns and many rows
    bool rows_follow_result; // where they would otherwise be in the left operand's order
};

// Empties the arrangement, and returns the contraction with its axes sorted, which may be sorted
// further.
struct step *start_packed_contraction(const struct step *step, struct preparation choice,
                                      struct arrangement *arrangement);
// Adds the launches that pack, and then the contraction's, with its groups, the size of its depth
// as the last of its numbers, and the macros ROWS, LEFT_PACKED, LEFT_DEPTH_STRIDE and RIGHT_PACKED.
struct launch *add_packed_contraction(struct step *contraction, struct preparation choice,
                                      const struct capabilities *capabilities,
                                      const char *template_name, struct arrangement *arrangement);

typedef bool arrange_prepared(const struct step *step, const struct capabilities *capabilities,
                              struct preparation choice, struct arrangement *arrangement);
// Leaves the cheapest of the arrangements whose panels fit the memory.
bool arrange_best_preparation(const struct step *step, const struct capabilities *capabilities,
                              struct arrangement *arrangement, arrange_prepared *arrange);

// How many of a lane's stores an element of the result takes, where the lanes share a run.
double stores_per_element(const struct launch *launch);

// In the right operand's panels of complex numbers, a run holds its real parts and then its
// imaginary ones, so that each is one load.
static inline bool has_parted_panels(const struct step_tensor *right, int lanes)
{
    return type_is_complex(right->type) && right->panel_elements > 0 && lanes > 1;
}
