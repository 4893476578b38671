// c64 and c128, as vectors of the real and the imaginary part.

vec2 decode_c64(uvec2 stored) { return uintBitsToFloat(stored); }
uvec2 encode_c64(vec2 value) { return floatBitsToUint(value); }
#define Real float
#define Complex vec2
#define HALF_OF_LARGEST 1.7e38
#include "complex_arithmetic.glsl"

#if USES_F64
dvec2 decode_c128(uvec4 stored) { return decode_two_doubles(stored); }
uvec4 encode_c128(dvec2 value) { return encode_two_doubles(value); }
#define Real double
#define Complex dvec2
#define HALF_OF_LARGEST 8.9e307LF
#include "complex_arithmetic.glsl"
#endif
