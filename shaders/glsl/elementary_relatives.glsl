// The relatives of exp, log, sin and the angle, which few shaders need.

// Below this, exp(x) - 1 and log(1 + x) round to x.
#define VANISHING Real(1e-20)
// Beyond this, exp(-x) is lost beside exp(x).
#define ONE_SIDED Real(20)

Real reciprocal_root(Real x) { return divide(Real(1), square_root(x)); }

// exp(x) - 1, and exp(x) / 2, which is finite a little further than exp(x).
Pair exponential_near_and_far(Real x) {
    const Real LOWEST = Real(-40), HIGHEST = EXP_HIGHEST + 1;
    int exponent;
    Real growth = reduced_exponential(mix(mix(x, LOWEST, x < LOWEST), HIGHEST, x > HIGHEST), Real(0), exponent);
    Real scale = times_power_of_two(Real(1), exponent), halved = times_wide_power_of_two(add(growth, Real(1)), exponent - 1);
    precise Real near = fma(growth, scale, scale - 1);
    return Pair(mix(mix(near, add(halved, halved), x > -LOWEST), x, abs(x) < VANISHING), halved);
}

Real exponential_less_one(Real x) { return exponential_near_and_far(x).x; }

// With t = exp(|x|) - 1, sinh is (t + t / (t + 1)) / 2, in which nothing cancels.
Pair hyperbolic_cosine_and_sine(Real x) {
    Pair grown = exponential_near_and_far(abs(x));
    precise Real across = grown.y + divide_moderate(Real(0.25), grown.y);
    precise Real up = (grown.x + divide_moderate(grown.x, grown.x + 1)) * Real(0.5);
    Pair point = mix(Pair(across, up), Pair(grown.y), bvec2(abs(x) > ONE_SIDED));
    return Pair(point.x, mix(negate_if(has_sign_bit(x), point.y), x, abs(x) < NEGLIGIBLE));
}

Real hyperbolic_cosine(Real x) { return hyperbolic_cosine_and_sine(x).x; }
Real hyperbolic_sine(Real x) { return hyperbolic_cosine_and_sine(x).y; }

Real sigmoid(Real x) {
    Real lesser = exponential(-abs(x));
    Real share = divide_moderate(mix(Real(1), lesser, x < 0), add(lesser, Real(1)));
    return mix(share, lesser, x < -2 * ONE_SIDED);
}

// What the sum has rounded away enters through the slope of the logarithm.
Real logarithm_of_one_plus(Real x) {
    precise Real sum = 1 + x, lost = mix(x - (sum - 1), 1 - (sum - x), x > 1);
    Real correction = mix(Real(0), divide_moderate(lost, sum), all(bvec2(sum > 0, sum < 1 / VANISHING)));
    return mix(add(logarithm(sum), correction), x, abs(x) < VANISHING);
}

// In Pairs, so that a whole power of the base has a whole logarithm.
Real logarithm_times(Real x, Pair factor) {
    Pair product = multiply_pairs(long_logarithm(x), factor);
    return mix(with_logarithm_limits(x, add(product.x, product.y)), Real(NOT_A_NUMBER), is_below_zero(x));
}

Real binary_logarithm(Real x) {
    return logarithm_times(x, PER_TYPE(vec2(1.44269502, 1.92596303e-08), dvec2(1.4426950408889634LF, 2.0355273740931033e-17LF)));
}

Real decimal_logarithm(Real x) {
    return logarithm_times(x, PER_TYPE(vec2(0.434294492, -1.010305e-08), dvec2(0.4342944819032518LF, 1.098319650216765e-17LF)));
}

// No number is so close to a pole that its cosine is not moderate.
Real tangent(Real x) {
    Pair point = cosine_and_sine(x);
    return mix(divide_moderate(point.y, point.x), x, abs(x) < NEGLIGIBLE);
}

Real angle_of(Real y, Real x) { return angle_of(Pair(x, y)); }
Real angle_of(Real x) { return mix(mix(Real(0), 2 * HALF_PI_HIGH, has_sign_bit(x)), x, isnan(x)); }
Real arctangent(Real x) { return mix(angle_of(x, Real(1)), x, abs(x) < NEGLIGIBLE); }

// sqrt(1 - x²)
Real other_side(Real x) { return square_root(multiply(subtract(Real(1), x), add(Real(1), x))); }
Real arcsine(Real x) { return mix(angle_of(x, other_side(x)), x, abs(x) < NEGLIGIBLE); }
Real arccosine(Real x) { return angle_of(other_side(x), x); }
