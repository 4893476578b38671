// lavapipe turns a load whose address differs between lanes into a loop over them. These are the
// two ways round that: docs/architecture.md has the reasons, and ../../glsl/lavapipe/ the GLSL.
#include "shaders/loading.h"
#include "shaders/value_type.h"

// For a core of a CPU, fitted to the benchmark.
static const struct rates texel_rates = {
    .instruction = 0.04,
    .double_scale = 1,
    .wide_byte = 0.12,
    .load = 1.0,
    .store = 2.2,
    .missed_line = 4,
    .cache_bytes = 32768,
    .reread_bytes = 131072,
    .workgroup = 100,
    .turn = 100,
    .launch = 20e3,
    .specialising = 60e3,
    .code_limit = 6000,
};
static const struct rates uniform_rates = {
    .instruction = 0.025,
    .double_scale = 1,
    .wide_byte = 0.05,
    .load = 0.8,
    .store = 0.7,
    .missed_line = 4,
    .cache_bytes = 32768,
    .reread_bytes = 131072,
    .workgroup = 50,
    .launch = 30e3,
    .specialising = 60e3,
    .code_limit = 6000,
};

// lavapipe stores at most 8 bytes at a time, so narrower elements go in pairs.
const struct loading texel_loading = {LOADS_TEXEL,
                                      &texel_rates,
                                      STORES_PAIRS,
                                      USES_I64,
                                      .reads_texels = true,
                                      .is_by_subgroup = true,
                                      .suits_single_elements = true};
const struct loading uniform_loading = {LOADS_UNIFORM,          &uniform_rates,
                                        STORES_PAIRS,           USES_I64,
                                        .is_by_subgroup = true, .lanes_share_runs = true};
