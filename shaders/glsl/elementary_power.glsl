// x^y.

// exp(y log x), with the product in a Pair: exp turns its absolute error into a relative one.
Real power_by_logarithm(Pair logarithm_of_x, Real y) {
    Pair product = multiply_pairs(Pair(y, 0), logarithm_of_x);
    return exponential_of_sum(product.x, mix(Real(0), product.y, abs(product.x) < -EXP_LOWEST));
}

Real power(Real x, Real y) {
    // Any exponent this small has the same effect, and this one is not taken for zero.
    y = mix(y, negate_if(has_sign_bit(y), Real(1e-30)), is_subnormal(y) != is_zero(y));
    Pair logarithm_of_x = long_logarithm(x);
    logarithm_of_x.x = with_logarithm_limits(x, logarithm_of_x.x);
    Real size = power_by_logarithm(logarithm_of_x, y);
    size = mix(size, Real(1), any(bvec3(is_zero(y), x == 1, all(bvec2(x == -1, !isnan(y))))));

    Real half_of_y = multiply(y, Real(0.5));
    bool is_whole = floor(y) == y, is_odd = all(bvec2(is_whole, floor(half_of_y) != half_of_y));
    bool has_no_real_value = all(bvec3(is_below_zero(x), is_finite(x), !is_whole));
    return mix(negate_if(all(bvec2(has_sign_bit(x), is_odd)), size), Real(NOT_A_NUMBER), has_no_real_value);
}

// m^(halves / 2), for m from √½ up to √8. Each rounding but the last is either carried along in a Pair, or
// halved by the root that follows it.
Real moderate_power_of_root(Real m, const int halves) {
    if (halves == -1)
        return root_of_normal(divide_moderate(Real(1), m));
    Real root = root_of_normal(m);
    Pair total = exact_product(m, root);
    total.y = fma(multiply(root, Real(0.5)), remainder_after(m, root, root), total.y);
    UNROLL for (int done = 3; done < abs(halves); done += 2)
        total = multiply_pairs(total, Pair(m, 0));
    if (halves > 0)
        return add(total.x, total.y);
    Real inverse = divide_moderate(Real(1), total.x);
    return subtract(inverse, multiply(multiply(inverse, inverse), total.y));
}

// x^(halves / 2) for a small odd number of halves, with the special values of power().
Real power_of_root(Real x, const int halves) {
    const int WIDEST = 2 * (EXPONENT_BIAS - 1);
    Real size;
    if (halves == 1) {
        size = square_root(without_sign(x));
    } else {
        int exponent;
        Real reduced = split_exponent(x, exponent);
        size = moderate_power_of_root(mix(reduced, add(reduced, reduced), (exponent & 1) != 0), halves);
        size = times_wide_power_of_two(size, clamp((exponent >> 1) * halves, -WIDEST, WIDEST));
        size = mix(size, Real(halves > 0 ? 0 : INFINITY), is_zero(x));
        size = mix(mix(size, Real(halves > 0 ? INFINITY : 0), isinf(x)), x, isnan(x));
    }
    return mix(size, Real(NOT_A_NUMBER), all(bvec2(is_below_zero(x), is_finite(x))));
}
