// `//` and `%` as Python has them, and the powers of integers, for each type in use. Nothing here
// has a loop that runs, as some drivers count the trips of all loops against one limit.

#define Integer int
#define INTEGER_BITS 32
#include "quotients_integer.glsl"
#if USES_I64
#define Integer int64_t
#define INTEGER_BITS 64
#include "quotients_integer.glsl"
#endif

// For x within 2^20 and y above 0. The half keeps the quotient further from a whole number than any device's division
// may be off, and a CPU would divide integers a lane at a time.
int small_floor_quotient(int x, int y) {
    const float LIFT = 12582912.0; // leaves a small whole number in the low bits
    return floatBitsToInt(floor((float(x) + 0.5) / float(y)) + LIFT) - floatBitsToInt(LIFT);
}
int small_floor_remainder(int x, int y) { return x - small_floor_quotient(x, y) * y; }

// Long division of two words by two, a bit at a time.
void divide_down(ivec2 x, ivec2 y, out ivec2 quotient, out ivec2 rest) {
    uvec2 bits = uvec2(magnitude(x)), divisor = uvec2(magnitude(y)), left = uvec2(0);
    UNROLL for (int done = 0; done < 64; done++) {
        left = left << 1 | uvec2(bits.y, left.x) >> 31;
        bool fits = mix(left.y > divisor.y, left.x >= divisor.x, left.y == divisor.y);
        left = mix(left, uvec2(subtract(ivec2(left), ivec2(divisor))), bvec2(fits));
        bits = bits << 1 | uvec2(fits, bits.x >> 31);
    }
    bool is_negative = (x.y ^ y.y) < 0, steps_down = all(bvec2(is_negative, left != uvec2(0)));
    quotient = subtract(mix(ivec2(bits), negate(ivec2(bits)), bvec2(is_negative)), ivec2(steps_down, 0));
    quotient = where(y, quotient, y);
    rest = where(y, subtract(x, multiply(quotient, y)), y);
}

ivec2 floor_quotient(ivec2 x, ivec2 y) { ivec2 quotient, rest; divide_down(x, y, quotient, rest); return quotient; }
ivec2 floor_remainder(ivec2 x, ivec2 y) { ivec2 quotient, rest; divide_down(x, y, quotient, rest); return rest; }

// Whole numbers that wrap, with a few more bits than a significand.
#define Wrapping PER_TYPE(int, ivec2)

int to_wrapping(float x) { return truncated(x); }
float from_wrapping(int x) { return float(x); }
#include "as_f32.glsl"
#include "quotients_real.glsl"

#if USES_F64
ivec2 to_wrapping(double x) {
    precise double high = floor(x * (1.0LF / 4294967296.0LF)), low = x - high * 4294967296.0LF;
    return ivec2(low_word(low), low_word(high));
}
double from_wrapping(ivec2 x) { return fma(double(x.y), 4294967296.0LF, double(uint(x.x))); }
#include "as_f64.glsl"
#include "quotients_real.glsl"
#endif
