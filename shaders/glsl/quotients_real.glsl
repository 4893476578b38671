// For the type Real. The remainder is exact however large the quotient is: it is found in whole
// numbers, as the significand of x times a power of two, modulo the significand of y.

// x × y modulo `modulus`, from about minus half of that to half. The quotient need only be near, as
// what it leaves is small enough to be right when it has wrapped.
Real multiply_modulo(Real x, Real y, Real modulus, Real inverse) {
    Wrapping whole = to_wrapping(modulus), product = multiply(to_wrapping(x), to_wrapping(y));
    Wrapping rest = subtract(product, multiply(to_wrapping(round_to_even(x * y * inverse)), whole));
    return from_wrapping(subtract(rest, multiply(to_wrapping(round_to_even(from_wrapping(rest) * inverse)), whole)));
}

// As C's fmod(): it has the sign of x. If the quotient that it goes with `is_above` the floor, `other` is
// the remainder of the one below. Those are found before scaling, which may flush a tiny one to zero.
Real truncated_remainder(Real x, Real y, out bool is_above, out Real other) {
    // A short distance, or the leading bits of a long one, give a power of two that a significand holds.
    const int DIGITS = PER_TYPE(24, 53), SQUARINGS = PER_TYPE(4, 6);
    int above, below;
    Real dividend = times_power_of_two(split_exponent(x, above), DIGITS);
    Real modulus = times_power_of_two(split_exponent(y, below), DIGITS), inverse = divide_moderate(Real(1), modulus);
    int distance = max(above - below, 0);
    bool is_far = distance > DIGITS - 2;
    Real power = times_power_of_two(Real(1), is_far ? distance >> SQUARINGS : distance);
    BRANCH if (is_far) {
        UNROLL for (int bit = SQUARINGS - 1; bit >= 0; bit--)
            power = multiply_modulo(power, times_power_of_two(power, distance >> bit & 1), modulus, inverse);
    }
    Real rest = multiply_modulo(power, dividend, modulus, inverse);
    rest = mix(rest, add(rest, modulus), rest < 0);
    bool is_smaller = abs(x) < abs(y), is_undefined = any(bvec3(!is_finite(x), y == 0, isnan(y)));
    is_above = all(bvec3(!is_undefined, mix(rest, x, is_smaller) != 0, has_sign_bit(x) != has_sign_bit(y)));
    other = negate_if(has_sign_bit(y), times_wide_power_of_two(subtract(modulus, rest), below - DIGITS));
    other = mix(other, add(x, y), is_smaller);
    rest = mix(negate_if(has_sign_bit(x), times_wide_power_of_two(rest, below - DIGITS)), x, is_smaller);
    return mix(rest, Real(NOT_A_NUMBER), is_undefined);
}

Real floor_remainder(Real x, Real y) {
    bool is_above;
    Real other, rest = truncated_remainder(x, y, is_above, other);
    return mix(mix(rest, negate_if(has_sign_bit(y), Real(0)), rest == 0), other, is_above);
}

Real floor_quotient(Real x, Real y) {
    bool is_above;
    Real other, rest = mix(truncated_remainder(x, y, is_above, other), Real(0), y == 0);
    Real quotient = round_to_even(divide(subtract(x, rest), y));
    quotient = mix(quotient, subtract(quotient, Real(1)), is_above);
    return mix(quotient, negate_if(has_sign_bit(x) != has_sign_bit(y), Real(0)), quotient == 0);
}

// For integers that are computed in this type.
Real whole_quotient(Real x, Real y) { return mix(floor_quotient(x, y), Real(0), y == 0); }
Real whole_remainder(Real x, Real y) { return mix(floor_remainder(x, y), Real(0), y == 0); }
