// Taking a Real apart. These read bits rather than compare, so that a subnormal argument counts
// even on a device whose arithmetic takes it for zero.

#define LARGEST PER_TYPE(3.40282347e38, 1.7976931348623157e308LF)

bool has_sign_bit(Real x) { return int(WORDS_OF(x).y) < 0; }
bool is_zero(Real x) { return (WORDS_OF(x).x | WORDS_OF(x).y << 1) == 0; }
bool is_subnormal(Real x) { return WORDS_OF(x).y << 1 < 2u << EXPONENT_SHIFT; }
bool is_finite(Real x) { return abs(x) < Real(INFINITY); }

Real negate_if(bool condition, Real x) {
    uvec2 words = WORDS_OF(x) ^ uvec2(0, uint(condition) << 31);
    return REAL_OF(words);
}

Real without_sign(Real x) {
    uvec2 words = WORDS_OF(x) & uvec2(~0u, 0x7fffffffu);
    return REAL_OF(words);
}

// x × 2^exponent, where that power is a normal number. One exponent lower it counts as zero.
Real times_power_of_two(Real x, int exponent) { return multiply(x, POWER_OF_TWO(exponent)); }

// The same for twice that range of exponents.
Real times_wide_power_of_two(Real x, int exponent) {
    return times_power_of_two(times_power_of_two(x, exponent >> 1), exponent - (exponent >> 1));
}

// Ignores the sign. A subnormal number is multiplied by 2^(EXPONENT_BIAS - 1).
Real lift_subnormal(Real x) {
    uvec2 one_and_fraction = WORDS_OF(without_sign(x)) | WORDS_OF(Real(1));
    return mix(without_sign(x), subtract(REAL_OF(one_and_fraction), Real(1)), is_subnormal(x));
}

// A finite |x| other than zero is the result × 2^exponent, with the result from √½ up to √2.
Real split_exponent(Real x, out int exponent) {
    uvec2 words = WORDS_OF(lift_subnormal(x));
    int steps = int(words.y - WORDS_OF(Real(0.70710678)).y) >> EXPONENT_SHIFT;
    words.y -= uint(steps) << EXPONENT_SHIFT;
    exponent = steps + mix(0, 1 - EXPONENT_BIAS, is_subnormal(x));
    return REAL_OF(words);
}
