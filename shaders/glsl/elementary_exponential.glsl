// exp and tanh. An argument is split as exponent × log 2 + rest, with |rest| at most (log 2) / 2.

// Beyond these exp(x) rounds to zero or to infinity.
#define EXP_LOWEST PER_TYPE(-105.0, -746.0LF)
#define EXP_HIGHEST PER_TYPE(89.0, 710.0LF)

// (exp(x) - 1 - x) / x²
Real exponential_series(Real x) {
#if REAL_BITS == 32
    Real sum = 0.00139262038;
    sum = fma(sum, x, 0.00836319476);
    sum = fma(sum, x, 0.0416665561);
    sum = fma(sum, x, 0.166665763);
    sum = fma(sum, x, 0.5);
#else
    Real sum = 2.0914707069612355e-09LF;
    sum = fma(sum, x, 2.510524515390137e-08LF);
    sum = fma(sum, x, 2.7557273594799413e-07LF);
    sum = fma(sum, x, 2.755725533255441e-06LF);
    sum = fma(sum, x, 2.480158732558584e-05LF);
    sum = fma(sum, x, 0.00019841269874873975LF);
    sum = fma(sum, x, 0.0013888888888883737LF);
    sum = fma(sum, x, 0.00833333333332612LF);
    sum = fma(sum, x, 0.04166666666666667LF);
    sum = fma(sum, x, 0.1666666666666667LF);
    sum = fma(sum, x, 0.5LF);
#endif
    return sum;
}

// Returns exp(rest) - 1, for an argument of high + low.
Real reduced_exponential(Real high, Real low, out int exponent) {
    // Adding this leaves no bits for a fraction, and the whole part in the last bits.
    const Real ROUNDER = PER_TYPE(12582912.0, 6755399441055744.0LF);
    precise Real rounded = fma(high, Real(1.44269504), ROUNDER);
    precise Real whole = rounded - ROUNDER;
    exponent = PER_TYPE(floatBitsToInt(rounded) - floatBitsToInt(ROUNDER), int(WORDS_OF(rounded).x));
    precise Real rest = fma(whole, -LOG_2_HIGH, high) + fma(whole, -LOG_2_LOW, low);
    precise Real result = fma(rest * rest, exponential_series(rest), rest);
    return result;
}

// exp(high + low). The bounds are applied without clamp(), which may drop NaN.
Real exponential_of_sum(Real high, Real low) {
    int exponent;
    Real bounded = mix(mix(high, EXP_LOWEST, high < EXP_LOWEST), EXP_HIGHEST, high > EXP_HIGHEST);
    Real growth = reduced_exponential(bounded, low, exponent);
    return times_wide_power_of_two(add(growth, Real(1)), exponent);
}

Real exponential(Real x) { return exponential_of_sum(x, Real(0)); }

// exp(-gap) for a gap of zero or more, with subnormal results left out: shorter, for use in a fold.
Real decay(Real gap) {
    const Real WIDEST = PER_TYPE(88.0, 709.0LF);
    int exponent;
    Real growth = reduced_exponential(mix(-gap, -WIDEST, gap > WIDEST), Real(0), exponent);
    return times_power_of_two(add(growth, Real(1)), exponent);
}

// With t = exp(2|x|) - 1 this is t / (t + 2), or nearer to one, 1 - 2 / (t + 2).
Real hyperbolic_tangent(Real x) {
    const Real SATURATED = Real(20);
    int exponent;
    Real size = mix(abs(x), SATURATED, abs(x) > SATURATED);
    Real growth = reduced_exponential(size + size, Real(0), exponent);
    Real scale = times_power_of_two(Real(1), exponent);
    precise Real t = fma(growth, scale, scale - 1);
    Real quotient = divide_moderate(mix(t, Real(2), t > 2), add(t, Real(2)));
    Real result = mix(quotient, subtract(Real(1), quotient), t > 2);
    return mix(negate_if(has_sign_bit(x), result), x, size < NEGLIGIBLE);
}
