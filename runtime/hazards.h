// Decides where barriers go. Shaders reach memory by address, which Vulkan's validation cannot
// follow, so this part is kept free of Vulkan and tested on its own.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { HAZARDS_MAX_ACCESSES = 64 };

// Device addresses, rather than buffers, so that memory which was freed and reused is covered.
struct access {
    uint64_t start, end;
    bool is_write;
};

// What has been accessed since the last barrier. A zeroed struct means nothing.
struct hazards {
    struct access accesses[HAZARDS_MAX_ACCESSES];
    int count;
};

// Notes the accesses of the next command, and says whether a barrier must come before it.
bool hazards_add(struct hazards *hazards, const struct access *accesses, int count);
