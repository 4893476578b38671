// Large whole powers for each real and complex type in use.

#include "as_f32.glsl"
#include "whole_power_real.glsl"
#if USES_F64
#include "as_f64.glsl"
#include "whole_power_real.glsl"
#endif
