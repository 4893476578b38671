// For the type Real. The remainder is exact however large the quotient is: it is found in whole
// numbers, as the significand of x times a power of two, modulo the significand of y.

// x × y modulo `modulus`, from about minus half of that to half. The quotient need only be near, as
// what it leaves is small enough to be right when it has wrapped.
Real multiply_modulo(Real x, Real y, Real modulus, Real inverse) {
    Wrapping whole = to_wrapping(modulus), product = multiply(to_wrapping(x), to_wrapping(y));
    Wrapping rest = subtract(product, multiply(to_wrapping(round_to_even(x * y * inverse)), whole));
    return from_wrapping(subtract(rest, multiply(to_wrapping(round_to_even(from_wrapping(rest) * inverse)), whole)));
}

// As C's fmod(): it has the sign of x.
Real truncated_remainder(Real x, Real y) {
    // The leading bits of the distance give a power of two that a significand holds.
    const int DIGITS = PER_TYPE(24, 53), SQUARINGS = PER_TYPE(4, 6);
    int above, below;
    Real dividend = times_power_of_two(split_exponent(x, above), DIGITS);
    Real modulus = times_power_of_two(split_exponent(y, below), DIGITS), inverse = divide_moderate(Real(1), modulus);
    int distance = max(above - below, 0);
    Real power = times_power_of_two(Real(1), distance >> SQUARINGS);
    UNROLL for (int bit = SQUARINGS - 1; bit >= 0; bit--)
        power = multiply_modulo(power, times_power_of_two(power, distance >> bit & 1), modulus, inverse);
    Real rest = multiply_modulo(power, dividend, modulus, inverse);
    rest = times_wide_power_of_two(mix(rest, add(rest, modulus), rest < 0), below - DIGITS);
    rest = mix(negate_if(has_sign_bit(x), rest), x, abs(x) < abs(y));
    return mix(rest, Real(NOT_A_NUMBER), any(bvec3(!is_finite(x), y == 0, isnan(y))));
}

bool is_beyond_floor(Real rest, Real y) { return all(bvec2(rest != 0, (rest < 0) != (y < 0))); }

Real floor_remainder(Real x, Real y) {
    Real rest = truncated_remainder(x, y);
    return mix(mix(rest, add(rest, y), is_beyond_floor(rest, y)), negate_if(has_sign_bit(y), Real(0)), rest == 0);
}

Real floor_quotient(Real x, Real y) {
    Real rest = mix(truncated_remainder(x, y), Real(0), y == 0);
    Real quotient = round_to_even(divide(subtract(x, rest), y));
    quotient = mix(quotient, subtract(quotient, Real(1)), is_beyond_floor(rest, y));
    return mix(quotient, negate_if(has_sign_bit(x) != has_sign_bit(y), Real(0)), quotient == 0);
}

// For integers that are computed in this type.
Real whole_quotient(Real x, Real y) { return mix(floor_quotient(x, y), Real(0), y == 0); }
Real whole_remainder(Real x, Real y) { return mix(floor_remainder(x, y), Real(0), y == 0); }
