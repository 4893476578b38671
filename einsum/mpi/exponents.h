// Adding up shares whose exponents are stripped.
#pragma once

#include "team.h"

// Collective. Scales each rank's mantissa to the greatest of their exponents. Spends `exponent`.
vke_status exponents_align(struct team team, vke_tensor *mantissa, vke_tensor *exponent,
                           int32_t *common);
// Makes the mantissa and the exponent of the sum of those mantissas.
vke_status exponents_strip(vke_tensor *total, int32_t common, vke_tensor *const results[2]);
