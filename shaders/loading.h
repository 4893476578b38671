// All that differs between the ways of loading, and so between the machines that favour them. The
// GPUs' are in kernels/gpu_loading.c, and lavapipe's in kernels/lavapipe/loading.c.
#pragma once

#include "runtime/capabilities.h"

// Nanoseconds on one compute unit. They rank kernels and bound submits, and promise nothing.
struct rates {
    double instruction;     // for one element, in f32
    double double_scale;    // how much slower the device is in f64, beyond the width
    double wide_byte;       // loaded as part of a wide run
    double load, store;     // of a single element, or on a GPU of a lane's part of a request
    double missed_line;     // in addition, when neighbouring elements are a cache line apart
    double cache_bytes;     // that each running invocation can count on
    double reread_bytes;    // likewise for a second pass, which a CPU's second level serves too
    double workgroup, turn; // to start one, and each further turn that it takes
    double launch;          // on the whole device
    // What one more launch must save. A GPU's rates are a slow one's, but a fast one's launches
    // take just as long.
    double further_launch;
    // What a tiled kernel must save to be worth a shader of its own, on the whole device.
    double specialising;
    double code_limit; // instructions in an unrolled tile, beyond which compiling takes too long
};

// How many neighbouring elements one store can take.
enum stores { STORES_SINGLE, STORES_PAIRS, STORES_WIDE };

struct loading {
    enum loads loads;
    const struct rates *rates; // of a device whose `fast_loads` these are
    enum stores stores;
    unsigned uses; // as for a type
    bool reads_texels;
    bool is_by_subgroup;   // a workgroup is one subgroup, and may read a run for each lane at once
    bool lanes_share_runs; // and a run then needs no alignment
    bool suits_single_elements; // the scalar kernels load this way too
    int warp; // on a GPU: how many neighbouring invocations make one request of memory
};

extern const struct loading scalar_loading, vector_loading, texel_loading, uniform_loading;

static inline const struct loading *loading_of(enum loads loads)
{
    const struct loading *const all[] = {&scalar_loading, &vector_loading, &texel_loading,
                                         &uniform_loading};
    return all[loads];
}
