// Division and square roots in the type Real. No other file uses `/`, sqrt() or inversesqrt() on one.
//
// A GPU multiplies by a reciprocal. Vulkan lets that and inversesqrt() be a few units off, promises
// no more bits in f64 than in f32, and promises nothing near the ends of the range. So the device's
// own are only a first guess, for moderate numbers, which the exact remainder then corrects. A number
// is moderate if its square is normal and finite.
#include "real_bits.glsl"
#include "real_pairs.glsl"

#if DIVIDES_EXACTLY
Real divide(Real x, Real y) { precise Real result = x / y; return result; }
Real divide_moderate(Real x, Real y) { return divide(x, y); }

// For a normal number above zero.
Real root_of_normal(Real x) { return sqrt(x); }
#else
Real reciprocal_of_moderate(Real x) {
    Real inverse = 1 / x;
#if REAL_BITS == 64
    inverse = fma(fma(-x, inverse, 1), inverse, inverse);
#endif
    return inverse;
}

// `x` may also be zero, which then loses its sign.
Real divide_moderate(Real x, Real y) {
    Real inverse = reciprocal_of_moderate(y), guess = multiply(x, inverse);
    precise Real quotient = fma(remainder_after(x, guess, y), inverse, guess);
    return quotient;
}

// x is the result × 2^exponent, with a result from 1 up to 2 in size. Zero, infinity and NaN are
// returned as they are. A subnormal number is zero if the device's arithmetic takes it so.
Real significand_of(Real x, out int exponent, out bool is_ordinary) {
    const int LIFT = 64, HIGHEST_FIELD = 2 * EXPONENT_BIAS + 1;
    Real lifted = mix(x, times_power_of_two(x, LIFT), is_subnormal(x));
    uvec2 words = WORDS_OF(lifted);
    int field = int(words.y >> EXPONENT_SHIFT) & HIGHEST_FIELD;
    is_ordinary = uint(field - 1) < HIGHEST_FIELD - 1;
    exponent = field - EXPONENT_BIAS - mix(0, LIFT, is_subnormal(x));
    words.y += uint(EXPONENT_BIAS - field) << EXPONENT_SHIFT;
    return mix(lifted, REAL_OF(words), is_ordinary);
}

// Most of the work is on the divisor, which is often the same for many quotients. The dividend is only moved away
// from the ends of the range, by enough that its remainder is normal.
Real divide(Real x, Real y) {
    const int MOVE = PER_TYPE(48, 128);
    int below;
    bool is_ordinary;
    Real divisor = significand_of(y, below, is_ordinary);
    // Flipping the exponent's bits exchanges zero and infinity.
    uvec2 flipped = WORDS_OF(divisor) ^ WORDS_OF(Real(INFINITY));
    Real inverse = mix(mix(REAL_OF(flipped), y, isnan(y)), reciprocal_of_moderate(divisor), is_ordinary);
    int shift = mix(0, -below, is_ordinary), first = shift >> 1, second = shift - first;

    bool is_small = abs(x) < 1;
    Real dividend = multiply(x, mix(POWER_OF_TWO(-MOVE), POWER_OF_TWO(MOVE), is_small));
    Real guess = multiply(dividend, inverse), rest = remainder_after(dividend, guess, divisor);
    precise Real corrected = fma(rest, inverse, guess);
    // A guess that is zero or not finite stands, as its remainder is zero or NaN.
    Real quotient = times_power_of_two(mix(guess, corrected, abs(rest) > 0), first);
    return multiply(quotient, mix(POWER_OF_TWO(second + MOVE), POWER_OF_TWO(second - MOVE), is_small));
}

Real root_of_normal(Real x) {
    uvec2 words = WORDS_OF(x);
    int half_exponent = int(words.y >> EXPONENT_SHIFT) - EXPONENT_BIAS >> 1;
    words.y -= uint(2 * half_exponent) << EXPONENT_SHIFT;
    Real reduced = REAL_OF(words), inverse = inversesqrt(reduced);
#if REAL_BITS == 64
    inverse = fma(fma(-reduced * inverse, inverse, 1), inverse * 0.5, inverse);
#endif
    Real guess = multiply(reduced, inverse);
    Real root = add(guess, multiply(remainder_after(reduced, guess, guess), inverse * 0.5));
    return mix(x, times_power_of_two(root, half_exponent), is_finite(x));
}
#endif

// The built-in one is undefined below zero, and may take a subnormal number for zero.
Real square_root(Real x) {
    Real root = root_of_normal(lift_subnormal(x));
    root = mix(root, times_power_of_two(root, -(EXPONENT_BIAS - 1) / 2), is_subnormal(x));
    return mix(mix(root, Real(NOT_A_NUMBER), has_sign_bit(x)), x, is_zero(x));
}
