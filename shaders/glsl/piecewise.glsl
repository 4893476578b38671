// The functions that only choose, round or test, for each type in use.

#define Number float
#include "as_f32.glsl"
#include "piecewise_real.glsl"
#if USES_F64
#define Number double
#include "as_f64.glsl"
#include "piecewise_real.glsl"
#endif

#define Number int
#include "piecewise_integer.glsl"
#if USES_I64
#define Number int64_t
#include "piecewise_integer.glsl"
#endif
#if USES_WHOLE
#define Number ivec2
#include "piecewise_integer.glsl"
#endif
