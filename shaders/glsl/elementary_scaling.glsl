// Powers of two, by which a plan strips its exponent.

// Of x's fraction from a half up to 1. It is 0 for what is not finite, and far below all others for 0.
int exponent_of(Real x) {
    int exponent;
    Real fraction = split_exponent(x, exponent);
    return mix(mix(0, exponent + int(fraction >= 1), is_finite(x)), -(1 << 30), is_zero(x));
}

// x / 2^shift
Real shift_down(Real x, int shift) {
    return times_wide_power_of_two(x, -clamp(shift, -2 * EXPONENT_BIAS, 2 * EXPONENT_BIAS));
}

#if USES_COMPLEX
Complex shift_down(Complex x, int shift) { return Complex(shift_down(x.x, shift), shift_down(x.y, shift)); }
#endif
