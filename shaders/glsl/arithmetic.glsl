// The cheap functions of functions.c, for each real and integer type in use.

#define INFINITY uintBitsToFloat(0x7f800000u)
#define NOT_A_NUMBER uintBitsToFloat(0x7fc00000u)

// The same value, in a form that the compiler cannot see through. A zero that a formula can
// reach needs it too, or 0 × NaN is folded to 0.
float disguise(float x) { return uintBitsToFloat(floatBitsToUint(x) ^ tensors[0].w); }
#include "as_f32.glsl"
#include "real.glsl"

#define Integer int
#define HIGHEST 0x7fffffff
#include "integer.glsl"

#if USES_F64
double disguise(double x) { return packDouble2x32(unpackDouble2x32(x) ^ tensors[0].w); }
#include "as_f64.glsl"
#include "real.glsl"
#endif

#if USES_I64
#define Integer int64_t
#define HIGHEST 0x7fffffffffffffffl
#include "integer.glsl"
#endif
