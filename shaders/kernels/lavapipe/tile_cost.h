// What a launch of contract_uniform.comp costs a CPU.
#pragma once

#include "shaders/kernels/lavapipe/passage.h"

// How a tile goes along the depth's lead axis, in blocks of `depth`.
struct unrolling {
    int depth;
    int head;           // the length of a short block before them
    bool has_remainder; // after them, of a length that the shader does not know
};

// Sets the launch's cost. A trip of its loop takes `lines` times `unrolling.depth` of the depth.
void estimate_tiles(const struct tile *tile, const struct capabilities *capabilities,
                    struct unrolling unrolling, int lines, struct passage passage,
                    struct launch *launch);
