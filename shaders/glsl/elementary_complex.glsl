// sqrt, exp and log of complex numbers. Here a Pair may also be a real and an imaginary part.
// The sign of a zero imaginary part chooses the side of a branch cut.

Pair square_root(Pair z) {
    // Scaled by an even power of two, so that the sum neither overflows nor loses bits.
    int exponent = mix(-2, 64, max(abs(z.x), abs(z.y)) < 1);
    Pair scaled = abs(Pair(times_power_of_two(z.x, exponent), times_power_of_two(z.y, exponent)));
    Real root = square_root(multiply(add(scaled.x, magnitude(scaled)), Real(0.5)));
    Real major = times_power_of_two(root, -exponent / 2);
    Real minor = mix(divide(abs(z.y), major + major), Real(0), major == 0);
    Pair result = mix(Pair(major, minor), Pair(minor, major), bvec2(z.x < 0));
    result = mix(result, Pair(INFINITY), bvec2(isinf(z.y)));
    return Pair(result.x, negate_if(has_sign_bit(z.y), result.y));
}

Pair exponential(Pair z) {
    // The parts may be finite where the radius is not, so a large radius is applied in two halves.
    bool is_large = z.x > EXP_HIGHEST - 1;
    Real radius = exponential(mix(z.x, multiply(z.x, Real(0.5)), is_large));
    precise Pair result = cosine_and_sine(z.y) * radius * mix(Real(1), radius, is_large);
    Pair at_infinity = mix(Pair(0), Pair(INFINITY, NOT_A_NUMBER), bvec2(z.x > 0));
    result = mix(result, at_infinity, bvec2(all(bvec2(isinf(z.x), !is_finite(z.y)))));
    return Pair(result.x, mix(result.y, z.y, z.y == 0));
}

Pair logarithm(Pair z) {
    Real large = maximum(abs(z.x), abs(z.y)), small = minimum(abs(z.x), abs(z.y));
    // The squares are summed in a Pair, since near the unit circle their leading bits cancel.
    int exponent;
    Real major = split_exponent(large, exponent), minor = times_wide_power_of_two(small, -exponent);
    Pair major_square = exact_product(major, major), minor_square = exact_product(minor, minor);
    Pair sum = add_to_pair(major_square, minor_square.x);
    sum = exact_sum(sum.x, add(sum.y, minor_square.y));
    precise Real size = (finite_logarithm(sum.x, 2 * exponent) + divide(sum.y, sum.x)) * Real(0.5);
    size = mix(with_logarithm_limits(large, size), Real(INFINITY), any(isinf(z)));
    return Pair(size, angle_of(z));
}

// As add_ties(), with the logarithms of counts that may be beyond the type's range.
Pair add_log_ties(Pair x, Pair y) {
    Real gap = mix(abs(subtract(x.y, y.y)), Real(0), x.y == y.y);
    Real both = add(maximum(x.y, y.y), logarithm(add(Real(1), decay(gap))));
    Real peak = maximum(x.x, y.x), count = mix(mix(both, y.y, x.x < y.x), x.y, y.x < x.x);
    return Pair(peak, mix(count, peak, isnan(peak)));
}
