#include "shaders/loading.h"

// For a slow GPU, as underestimating a submit could wake the watchdog.
static const struct rates gpu_rates = {
    .instruction = 0.1,
    .double_scale = 4,
    .wide_byte = 0.4,
    .load = 0.6,
    .store = 0.6,
    .cache_bytes = 64,
    .reread_bytes = 64,
    .workgroup = 100,
    .launch = 4e3,
    .further_launch = 60e3,
    .specialising = 1e3,
    .code_limit = 20000,
};

const struct loading scalar_loading = {LOADS_SCALAR, &gpu_rates};
const struct loading vector_loading = {LOADS_VECTOR, &gpu_rates, STORES_WIDE, .warp = 32};
