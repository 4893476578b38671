// What a GPU's memory charges: a warp's request moves each sector of 32 bytes that it touches.
#pragma once

#include "shaders/kernels/arrange.h"

enum { SECTOR_BYTES = 32 };

// The elements that one request covers: so many along a group, and the rest across another.
struct request_shape {
    const struct group *along, *across; // the second may be null
    int64_t count_along, count;
    int64_t gap; // between neighbouring lanes' elements on the lead axis; 0: they are next to each
                 // other
};

// Bytes of sectors for each element of the request.
double request_bytes(const struct launch *launch, int tensor, struct request_shape shape);
// Nanoseconds on one compute unit for each element, of which a lane takes `each` at once.
double request_cost(const struct launch *launch, const struct rates *rates, int tensor,
                    struct request_shape shape, int each);
// The same for a tensor whose access has been chosen, where the lanes take runs along a group.
double run_request_cost(const struct launch *launch, const struct rates *rates,
                        const struct group *along, int tensor);
