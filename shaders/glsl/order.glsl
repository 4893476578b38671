// The order of a sort, for each type in use. NaN is greater than any number, and -0 equals 0.
// A key is an unsigned number of two words, the low one first, that ascends as its value does.

uvec2 ascending_key(int x) { return uvec2(uint(x) ^ 0x80000000u, 0); }
uvec2 ascending_key(float x) {
    uint size = floatBitsToUint(x) & 0x7fffffffu;
    return uvec2(size > 0x7f800000u ? ~0u : floatBitsToInt(x) < 0 ? 0x80000000u - size : 0x80000000u + size, 0);
}
void set_greatest(out int x) { set_highest(x); }
void set_greatest(out float x) { x = disguise(NOT_A_NUMBER); }

#define Ordered int
#define Ranked RankedI32
#include "order_type.glsl"
#define Ordered float
#define Ranked RankedF32
#include "order_type.glsl"

#if USES_I64
uvec2 ascending_key(int64_t x) { return encode_i64(x) ^ uvec2(0, 0x80000000u); }
void set_greatest(out int64_t x) { set_highest(x); }
#define Ordered int64_t
#define Ranked RankedI64
#include "order_type.glsl"
#endif

#if USES_F64
uvec2 ascending_key(double x) {
    uvec2 bits = unpackDouble2x32(x), size = bits & uvec2(~0u, 0x7fffffffu);
    uvec2 below = uvec2(0u - size.x, 0x80000000u - size.y - uint(size.x != 0));
    uvec2 key = mix(size | uvec2(0, 0x80000000u), below, bvec2(int(bits.y) < 0));
    return mix(key, uvec2(~0u), bvec2((size.y | uint(size.x != 0)) > 0x7ff00000u));
}
void set_greatest(out double x) { x = disguise(double(NOT_A_NUMBER)); }
#define Ordered double
#define Ranked RankedF64
#include "order_type.glsl"
#endif
