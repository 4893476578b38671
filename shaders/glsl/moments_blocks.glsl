// For a template that takes TERMS elements at a time: their moments, in each real type in use.
#include "as_f32.glsl"
#include "moments_block.glsl"
#include "moments_plain.glsl"
#if USES_F64
#include "as_f64.glsl"
#include "moments_block.glsl"
#include "moments_plain.glsl"
#endif
