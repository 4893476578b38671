// sin, cos and tanh of complex numbers. Here a Pair may also be a real and an imaginary part.

// The product, in which a zero outweighs an infinity or a NaN.
Real multiply_keeping_zero(Real x, Real y) {
    Real zero = negate_if(has_sign_bit(x) != has_sign_bit(y), Real(0));
    return mix(multiply(x, y), zero, any(bvec2(x == 0, y == 0)));
}

// factors × (cosh y, sinh y). A product may be finite where these are not, so a large y is applied
// in two halves.
Pair times_hyperbolic_point(Pair factors, Real y) {
    bool is_large = abs(y) > EXP_HIGHEST - 1;
    Pair point = hyperbolic_cosine_and_sine(mix(y, multiply(y, Real(0.5)), is_large));
    precise Pair product = Pair(multiply_keeping_zero(factors.x, point.x), multiply_keeping_zero(factors.y, point.y));
    precise Pair doubled = product * 2;
    Pair whole = Pair(multiply_keeping_zero(doubled.x, point.x), multiply_keeping_zero(doubled.y, point.x));
    return mix(product, whole, bvec2(is_large));
}

// An undefined angle still has an infinite radius.
bool has_only_radius(Pair z) { return all(bvec2(!is_finite(z.x), isinf(z.y))); }

Pair sine(Pair z) {
    Pair result = times_hyperbolic_point(cosine_and_sine(z.x).yx, z.y);
    return Pair(result.x, mix(result.y, z.y, has_only_radius(z)));
}

Pair cosine(Pair z) {
    Pair point = cosine_and_sine(z.x), result = times_hyperbolic_point(Pair(point.x, negate_if(true, point.y)), z.y);
    return Pair(mix(result.x, Real(INFINITY), has_only_radius(z)), result.y);
}

// (sinh x cosh x + i sin y cos y) / (sinh² x + cos² y), in which nothing cancels.
Pair hyperbolic_tangent(Pair z) {
    Pair round = cosine_and_sine(z.y), open = hyperbolic_cosine_and_sine(z.x);
    precise Real size = open.y * open.y + round.x * round.x, turn = round.x * round.y;
    Pair near = Pair(divide(multiply(open.x, open.y), size), divide(turn, size));
    Real fall = exponential(-abs(z.x));
    precise Pair far = Pair(negate_if(has_sign_bit(z.x), Real(1)), 4 * turn * fall * fall);
    bool has_angle = is_finite(z.y);
    far = mix(mix(Pair(NOT_A_NUMBER), Pair(far.x, 0), bvec2(isinf(z.x))), far, bvec2(has_angle));
    return mix(mix(near, far, bvec2(abs(z.x) > ONE_SIDED)), z, equal(z, Pair(0)));
}
