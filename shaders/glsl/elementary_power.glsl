// x^y.

// exp(y log|x|), with the product in a Pair: exp turns its absolute error into a relative one.
Real power(Real x, Real y) {
    // Any exponent this small has the same effect, and this one is not taken for zero.
    y = mix(y, negate_if(has_sign_bit(y), Real(1e-30)), is_subnormal(y) != is_zero(y));
    Pair logarithm_of_x = long_logarithm(x);
    logarithm_of_x.x = with_logarithm_limits(x, logarithm_of_x.x);
    Pair product = multiply_pairs(Pair(y, 0), logarithm_of_x);
    Real size = exponential_of_sum(product.x, mix(Real(0), product.y, abs(product.x) < -EXP_LOWEST));
    size = mix(size, Real(1), any(bvec3(is_zero(y), x == 1, all(bvec2(x == -1, !isnan(y))))));

    Real half_of_y = multiply(y, Real(0.5));
    bool is_whole = floor(y) == y, is_odd = all(bvec2(is_whole, floor(half_of_y) != half_of_y));
    bool has_no_real_value = all(bvec3(is_below_zero(x), is_finite(x), !is_whole));
    return mix(negate_if(all(bvec2(has_sign_bit(x), is_odd)), size), Real(NOT_A_NUMBER), has_no_real_value);
}
