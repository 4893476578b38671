// Packing an operand of contract_registers.comp into panels: one for each tile's `width` rows or
// columns, in which the depth is the slow axis, so that the kernel reads it straight through.
#pragma once

#include "shaders/kernels/contract.h"

// Makes `part` a step that packs an operand of a sorted contraction, which then reads the panels.
void pack_operand(struct step_parts *parts, struct part *part, struct step *contraction, int tensor,
                  int width);
// Adds the launch of such a step.
void arrange_pack(const struct step *step, const struct capabilities *capabilities,
                  struct arrangement *arrangement);
