// c64 and c128, as vectors of the real and the imaginary part.

#define Complex Pair
#define HALF_OF_LARGEST PER_TYPE(1.7e38, 8.9e307LF)

vec2 decode_c64(uvec2 stored) { return uintBitsToFloat(stored); }
uvec2 encode_c64(vec2 value) { return floatBitsToUint(value); }
#include "as_f32.glsl"
#include "complex_arithmetic.glsl"

#if USES_F64
dvec2 decode_c128(uvec4 stored) { return decode_two_doubles(stored); }
uvec4 encode_c128(dvec2 value) { return encode_two_doubles(value); }
#include "as_f64.glsl"
#include "complex_arithmetic.glsl"
#endif
