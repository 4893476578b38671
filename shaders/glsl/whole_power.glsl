// Large whole powers for each real and complex type in use.

#define Real float
#define Pair vec2
#define PER_TYPE(for_f32, for_f64) for_f32
#include "whole_power_real.glsl"

#if USES_F64
#define Real double
#define Pair dvec2
#define PER_TYPE(for_f32, for_f64) for_f64
#include "whole_power_real.glsl"
#endif
