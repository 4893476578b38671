// Packing an operand of contract_registers.comp into panels.
#pragma once

#include "shaders/kernels/contract.h"

// Adds a launch that packs an operand of `contraction`, which then reads the panels instead.
// The groups of the contraction are not yet closed.
void pack_operand(struct arrangement *arrangement, const struct capabilities *capabilities,
                  struct launch *contraction, int tensor, int width);
