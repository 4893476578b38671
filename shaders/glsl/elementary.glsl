// The elementary functions for each real and complex type in use. GLSL lacks them in f64, and Vulkan
// allows those of f32 large errors, so they are built from arithmetic and bit operations. They have
// no branches and index no arrays, and are right whether or not fma() is fused. Special values are
// as in C. ../derive_constants.py gives the coefficients.

#include "two_over_pi.glsl"

#include "as_f32.glsl"
#include "elementary_parts.glsl"
#if USES_F64
#include "as_f64.glsl"
#include "elementary_parts.glsl"
#endif
