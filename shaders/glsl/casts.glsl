// Conversions between the types in use. To an integer they truncate and saturate, with NaN giving 0.

// The leading bits of a number of two words, at most `kept` of them, and the last of those set if any
// later one is. Rounding that to fewer bits gives what rounding the number itself would.
uint leading_bits(uvec2 size, int kept, out float scale) {
    int length = size.y > 0 ? findMSB(size.y) + 33 : findMSB(size.x) + 1;
    int dropped = max(length - kept, 0);
    uint leading = dropped >= 32 ? size.y >> (dropped - 32)
                                 : size.x >> dropped | (dropped > 0 ? size.y << (32 - dropped) : 0);
    bool is_inexact = size.x != 0 ? findLSB(size.x) < dropped : size.y != 0 && findLSB(size.y) + 32 < dropped;
    scale = uintBitsToFloat(uint(127 + dropped) << 23);
    return leading | uint(is_inexact);
}

float to_f32(uvec2 position) {
    float scale, leading = float(leading_bits(position, 32, scale));
    return leading * scale;
}
#if USES_F64
double to_f64(uvec2 position) { return double(position.y) * 4294967296.0LF + double(position.x); }
#endif

#define to_real PER_TYPE(to_f32, to_f64)
#include "as_f32.glsl"
#include "casts_real.glsl"

uvec2 to_position(int x) { return uvec2(x, 0); }
int to_i32(uvec2 position) { return position.y > 0 ? 0x7fffffff : int(min(position.x, 0x7fffffffu)); }
#if USES_WHOLE
int to_i32(ivec2 x) { return x.y == x.x >> 31 ? x.x : 0x7fffffff ^ x.y >> 31; }
#endif
#if USES_WHOLE && USES_I64
int64_t to_i64(ivec2 x) { return decode_i64(uvec2(x)); }
#endif
#if USES_I64
int to_i32(int64_t x) { return int(clamp(x, -0x80000000l, 0x7fffffffl)); }
int64_t to_i64(int x) { return int64_t(x); }
int64_t to_i64(uvec2 position) { return decode_i64(position); }
#endif

#if USES_F64
#include "as_f64.glsl"
#include "casts_real.glsl"
#endif

// A value on its way to 16 bits passes through f32. Where that is inexact it takes the neighbour
// with an odd last bit, so that the second rounding gives what a single one would.
float round_to_odd(float nearest, bool is_inexact, bool went_outward) {
    uint bits = floatBitsToUint(nearest);
    return uintBitsToFloat(is_inexact ? bits - uint(went_outward) | 1u : bits);
}

float odd_f32(uvec2 size) {
    float scale, leading = float(leading_bits(size, 24, scale));
    return leading * scale;
}

float odd_f32(int x) { return odd_f32(uvec2(abs(x), 0)) * (x < 0 ? -1.0 : 1.0); }
#if USES_WHOLE
float odd_f32(ivec2 x) { return odd_f32(uvec2(magnitude(x))) * (x.y < 0 ? -1.0 : 1.0); }
#endif
#if USES_I64
float odd_f32(int64_t x) { return odd_f32(encode_i64(abs(x))) * (x < 0 ? -1.0 : 1.0); }
#endif
#if USES_F64
float odd_f32(double x) {
    precise float nearest = float(x);
    precise double back = double(disguise(nearest));
    return round_to_odd(nearest, back != x && !isnan(x), abs(back) > abs(x));
}
#endif

#define to_u8 to_i32
#define to_i8 to_i32
#define to_f16 odd_f32
#define to_bf16 odd_f32

#if USES_COMPLEX
vec2 widen_to_complex(float x) { return vec2(x, imaginary_part(x)); }
#define to_c64(x) widen_to_complex(to_f32(x))
vec2 widen_to_complex(vec2 x) { return x; }
#if USES_F64
vec2 to_f32(dvec2 x) { return vec2(x); }
dvec2 to_f64(vec2 x) { return dvec2(x); }
dvec2 widen_to_complex(double x) { return dvec2(x, imaginary_part(x)); }
dvec2 widen_to_complex(dvec2 x) { return x; }
#define to_c128(x) widen_to_complex(to_f64(x))
#endif
#endif
