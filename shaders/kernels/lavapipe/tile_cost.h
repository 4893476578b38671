// What a launch of contract_uniform.comp costs a CPU.
#pragma once

#include "shaders/kernels/contract.h"

// The launch's last group, whose axes count its workgroups along the rows, bands and batches.
enum { WORKGROUPS = CONTRACTION_GROUPS };

// Sets the launch's cost. A trip of its loop takes `lines` times `unrolled` of the depth.
void estimate_tiles(const struct tile *tile, const struct capabilities *capabilities, int unrolled,
                    int lines, struct launch *launch);
