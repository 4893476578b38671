// A tensor's elements in row-major order, on their way to a file a chunk at a time.
#pragma once

#include "einsum/npy/file.h"
#include "einsum/npy/meter.h"

// Set `tensor` and `meter`, and leave the rest zero.
struct outflow {
    const vke_tensor *tensor;
    struct meter *meter;
    char *chunk;
    int64_t chunk_bytes; // 0 once all have been fetched
    vke_tensor *row_major;
    int64_t done;
};

// Fetches the next chunk.
vke_status outflow_next(struct outflow *outflow);
void outflow_end(struct outflow *outflow);

// Appends all of a tensor's elements.
vke_status draft_append_tensor(struct draft *draft, const vke_tensor *tensor, struct meter *meter);
