// x^n by squaring. Each product's error is multiplied by up to n, so they are taken in Pairs. Their
// exponent is kept apart, so that the low parts never vanish. A power that a Real holds is exact.

// Moves the exponent of `size` into `exponent`, and returns the factor that takes it out. A total that
// is far out of range only ever goes further, so it can be held there.
Real take_exponent(Real size, inout int exponent) {
    const int FAR = 1 << 20;
    int own = int(WORDS_OF(size).y >> EXPONENT_SHIFT) - EXPONENT_BIAS;
    exponent = clamp(exponent + own, -FAR, FAR);
    return times_power_of_two(Real(1), -own);
}

// Adds the low part to the high one, as far as that goes.
Pair settled(Pair x) { return exact_sum(x.x, x.y); }

Real with_exponent(Real x, int exponent) {
    const int WIDEST = 2 * (EXPONENT_BIAS - 1);
    return times_wide_power_of_two(x, clamp(exponent, -WIDEST, WIDEST));
}

Real whole_power(Real x, const int power) {
    int base_exponent;
    Pair base = Pair(split_exponent(x, base_exponent), 0), total = base;
    int exponent = base_exponent;
    UNROLL for (int bit = findMSB(abs(power)) - 1; bit >= 0; bit--) {
        total = settled(multiply_pairs(total, total));
        exponent *= 2;
        if ((abs(power) >> bit & 1) != 0) {
            total = settled(multiply_pairs(total, base));
            exponent += base_exponent;
        }
        total *= take_exponent(total.x, exponent);
    }
    Real size = power > 0 ? with_exponent(total.x, exponent) : with_exponent(divide_moderate(Real(1), total.x), -exponent);
    size = mix(size, Real(power > 0 ? 0 : INFINITY), is_zero(x));
    size = mix(mix(size, Real(power > 0 ? INFINITY : 0), isinf(x)), x, isnan(x));
    return negate_if(all(bvec2(has_sign_bit(x), (power & 1) != 0)), size);
}

#if USES_COMPLEX
void multiply_parts(inout Pair real, inout Pair imaginary, Pair other_real, Pair other_imaginary) {
    Pair next = add_pairs(multiply_pairs(real, other_real), -multiply_pairs(imaginary, other_imaginary));
    imaginary = add_pairs(multiply_pairs(real, other_imaginary), multiply_pairs(imaginary, other_real));
    real = next;
}

// Here `z` and the result are a real and an imaginary part.
Pair whole_power(Pair z, const int power) {
    int base_exponent;
    split_exponent(max(abs(z.x), abs(z.y)), base_exponent);
    Pair base = Pair(with_exponent(z.x, -base_exponent), with_exponent(z.y, -base_exponent));
    Pair real = Pair(base.x, 0), imaginary = Pair(base.y, 0);
    int exponent = base_exponent;
    UNROLL for (int bit = findMSB(abs(power)) - 1; bit >= 0; bit--) {
        multiply_parts(real, imaginary, real, imaginary);
        exponent *= 2;
        if ((abs(power) >> bit & 1) != 0) {
            multiply_parts(real, imaginary, Pair(base.x, 0), Pair(base.y, 0));
            exponent += base_exponent;
        }
        Real scale = take_exponent(max(abs(real.x), abs(imaginary.x)), exponent);
        real *= scale, imaginary *= scale;
    }
    Pair result = Pair(real.x, imaginary.x);
    if (power < 0)
        result = divide(Pair(1, 0), result), exponent = -exponent;
    return Pair(with_exponent(result.x, exponent), with_exponent(result.y, exponent));
}
#endif
