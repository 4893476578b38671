// Division and square roots for each real type in use, and the ways of taking a number apart that
// they share with the elementary functions.

// The layout of a Real, seen as a low and a high word. The low word of an f32 is zero.
#define WORDS_OF(x) PER_TYPE(uvec2(0, floatBitsToUint(x)), unpackDouble2x32(x))
#define REAL_OF(words) PER_TYPE(uintBitsToFloat((words).y), packDouble2x32(words))
#define REAL_BITS PER_TYPE(32, 64)
#define EXPONENT_SHIFT PER_TYPE(23, 20)
#define EXPONENT_BIAS PER_TYPE(127, 1023)
#define POWER_OF_TWO(exponent) REAL_OF(uvec2(0, uint((exponent) + EXPONENT_BIAS) << EXPONENT_SHIFT))

#include "as_f32.glsl"
#include "division_real.glsl"
#if USES_F64
#include "as_f64.glsl"
#include "division_real.glsl"
#endif
