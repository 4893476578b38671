// For the type Integer. The built-in division is undefined for 0, and for -1 of the least number.

Integer floor_quotient(Integer x, Integer y) {
    Integer divisor = y == 0 ? Integer(1) : y == -1 ? Integer(1) : y, towards_zero = x / divisor;
    bool steps_down = all(bvec2((x ^ y) < 0, towards_zero * divisor != x));
    return divisor == y ? towards_zero - Integer(steps_down) : x * y;
}

Integer floor_remainder(Integer x, Integer y) { return y == 0 ? y : x - floor_quotient(x, y) * y; }

// Under a negative exponent all but the powers of 1 and -1 truncate to 0.
Integer integer_power(Integer x, Integer y) {
    Integer result = Integer(1), square = x;
    UNROLL for (int bit = 0; bit < INTEGER_BITS - 1; bit++) {
        result *= (y >> bit & Integer(1)) != 0 ? square : Integer(1);
        square *= square;
    }
    return all(bvec2(y < 0, abs(x) != 1)) ? Integer(0) : result;
}

#undef Integer
#undef INTEGER_BITS
