// What the nested kernels for GPUs share, whose inner fold is a contraction.
#pragma once

#include "shaders/kernels/contract_blocks.h"
#include "shaders/kernels/nested.h"

// The folded axes are the columns of that contraction, and this group follows its own.
enum { WIDTH = CONTRACTION_GROUPS };

// Adds the launch with its groups, or returns null if the step has no such inner fold.
struct launch *nested_block_launch_add(struct arrangement *arrangement, const struct step *step,
                                       const struct capabilities *capabilities,
                                       const char *template_name);
