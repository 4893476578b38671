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
// `x` may also be zero, which then loses its sign.
Real divide_moderate(Real x, Real y) {
    Real inverse = 1 / y;
#if REAL_BITS == 64
    inverse = fma(fma(-y, inverse, 1), inverse, inverse);
#endif
    Real guess = multiply(x, inverse);
    return add(guess, multiply(remainder_after(x, guess, y), inverse));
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

Real divide(Real x, Real y) {
    const int WIDEST = 2 * (EXPONENT_BIAS - 1);
    int above, below;
    bool x_is_ordinary, y_is_ordinary;
    Real dividend = significand_of(x, above, x_is_ordinary), divisor = significand_of(y, below, y_is_ordinary);
    Real quotient = times_wide_power_of_two(divide_moderate(dividend, divisor), clamp(above - below, -WIDEST, WIDEST));
    // Flipping the exponent's bits exchanges zero and infinity, and a product then does the rest.
    uvec2 flipped = WORDS_OF(divisor) ^ WORDS_OF(Real(INFINITY));
    Real special = multiply(dividend, mix(REAL_OF(flipped), divisor, any(bvec2(y_is_ordinary, isnan(y)))));
    return mix(special, quotient, all(bvec2(x_is_ordinary, y_is_ordinary)));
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
