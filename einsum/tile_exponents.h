// The exponents of a sliced run that strips them. Each tile of the result is stored with an
// exponent of its own, and at the end all are brought to the greatest. Nothing waits for the
// device.
#pragma once

#include "einsum/dispatch.h"

struct tile_exponents {
    const struct run *run;
    vke_tensor *of_levels[SLICING_MAX_LEVELS + 2]; // beside the buffers in which a tile is added up
    vke_tensor *of_tiles;                          // those that have been stored
};

// They must be released even if this fails.
vke_status exponents_create(struct run *run, vke_device *device, int levels, int64_t tiles,
                            struct tile_exponents *exponents);
void exponents_release(struct tile_exponents *exponents);
// Notes the exponent of a level as that of a tile, whose mantissa is given.
vke_status exponents_note(const struct tile_exponents *exponents, int level, int64_t tile,
                          vke_tensor *mantissa);
// Finds the result's exponent, once all tiles are noted.
vke_status exponents_settle(const struct tile_exponents *exponents, vke_tensor *exponent);
// Then scales a tile's mantissa to it.
vke_status exponents_rescale(const struct tile_exponents *exponents, int64_t tile,
                             vke_tensor *mantissa);
