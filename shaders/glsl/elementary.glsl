// The elementary functions for each real and complex type in use. GLSL lacks them in f64, and Vulkan
// allows those of f32 large errors, so they are built from arithmetic and bit operations. They have
// no branches and index no arrays, and are right whether or not fma() is fused. Special values are
// as in C. ../derive_constants.py gives the coefficients.

#include "two_over_pi.glsl"

#define Real float
#define Pair vec2
#define REAL_BITS 32
#define PER_TYPE(for_f32, for_f64) for_f32
#include "elementary_parts.glsl"

#if USES_F64
#define Real double
#define Pair dvec2
#define REAL_BITS 64
#define PER_TYPE(for_f32, for_f64) for_f64
#include "elementary_parts.glsl"
#endif
