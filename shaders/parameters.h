// The run-time half of a launch: its sizes, strides and constants, as parameters.glsl declares
// them.
#pragma once

#include "shaders/launch.h"

// The bytes of its storage that a launch touches in one tensor, from a multiple of 16.
struct byte_range {
    int64_t offset, bytes;
    int lead, element_bytes; // before the first element that it touches; of an element
};

struct byte_range parameters_range(const struct launch *launch, int tensor);
size_t parameters_size(const struct launch *launch);
// Fills a zeroed block, all but the addresses, which are those of each tensor's range.
void parameters_write(const struct launch *launch, void *block);
// Changes a block, and the tensor's range, for a launch whose tensor lies `shift` elements further
// on.
void parameters_move(void *block, int tensor, bool has_memory, int64_t shift,
                     struct byte_range *range);
