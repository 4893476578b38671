// log. An argument is split as 2^exponent × (1 + f). With s = f / (2 + f), which is below 0.172 in
// size, log(1 + f) is 2 atanh(s) = 2s + 2s³/3 + 2s⁵/5 + ...

#define TWO_THIRDS_HIGH PER_TYPE(0.666666687, 0.6666666666666666LF)
#define TWO_THIRDS_LOW PER_TYPE(-1.98682155e-08, 3.700743415417188e-17LF)

// (2 atanh(s) - 2s - 2s³/3) / s⁵, where x = s²
Real logarithm_series(Real x) {
#if REAL_BITS == 32
    Real sum = 0.191224307;
    sum = fma(sum, x, 0.222046897);
    sum = fma(sum, x, 0.285715312);
    sum = fma(sum, x, 0.400000006);
#else
    Real sum = 0.11725771221811145LF;
    sum = fma(sum, x, 0.11705988156500907LF);
    sum = fma(sum, x, 0.13334813971292003LF);
    sum = fma(sum, x, 0.15384594791762352LF);
    sum = fma(sum, x, 0.1818181833699257LF);
    sum = fma(sum, x, 0.2222222222164882LF);
    sum = fma(sum, x, 0.2857142857142938LF);
    sum = fma(sum, x, 0.4LF);
#endif
    return sum;
}

// Corrects a logarithm of |x| where x is zero, infinite or NaN.
Real with_logarithm_limits(Real x, Real result) {
    return mix(mix(abs(x), result, is_finite(x)), Real(-INFINITY), is_zero(x));
}

// log(|x| × 2^extra_exponent), for a finite x other than zero.
Real finite_logarithm(Real x, int extra_exponent) {
    int exponent;
    precise Real f = split_exponent(x, exponent) - 1;
    Real whole = Real(exponent + extra_exponent);
    precise Real s = divide_moderate(f, 2 + f), square = s * s;
    precise Real tail = square * fma(square, logarithm_series(square), TWO_THIRDS_HIGH);
    // 2s is f - s × f, so the leading term is exact and the error in s matters little.
    precise Real result = fma(whole, LOG_2_HIGH, f + fma(s, tail - f, whole * LOG_2_LOW));
    return result;
}

bool is_below_zero(Real x) { return all(bvec2(has_sign_bit(x), !is_zero(x))); }

Real logarithm(Real x) {
    return mix(with_logarithm_limits(x, finite_logarithm(x, 0)), Real(NOT_A_NUMBER), is_below_zero(x));
}

// log|x| with a dozen more bits, for a finite x other than zero.
Pair long_logarithm(Real x) {
    int exponent;
    precise Real f = split_exponent(x, exponent) - 1;
    Pair divisor = exact_sum(Real(2), f);
    precise Real inverse = divide_moderate(Real(1), divisor.x), s = f * inverse;
    Pair back = multiply_pairs(Pair(s, 0), divisor);
    precise Real s_low = (f - back.x - back.y) * inverse;

    Pair square = exact_product(s, s);
    precise Real series = fma(square.x, logarithm_series(square.x), TWO_THIRDS_LOW);
    Pair tail = multiply_pairs(multiply_pairs(square, Pair(s, 0)), exact_sum(TWO_THIRDS_HIGH, series));
    // The low part of s enters through the slope of 2 atanh, which is 2 / (1 - s²).
    precise Real low = fma(2 * s_low, fma(square.x, 1 + square.x, Real(1)), tail.y);

    Pair fraction = exact_sum(s + s, tail.x);
    Pair sum = exact_sum(multiply(Real(exponent), LOG_2_HIGH), fraction.x);
    precise Real rest = fma(Real(exponent), LOG_2_LOW, sum.y + (fraction.y + low));
    return exact_sum(sum.x, rest);
}
