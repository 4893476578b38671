// The angle of a point in the plane.

// (atan(t) - t) / t³, where x = t² and |t| is at most tan(π/8)
Real arctangent_series(Real x) {
#if REAL_BITS == 32
    Real sum = -0.064503774;
    sum = fma(sum, x, 0.107432634);
    sum = fma(sum, x, -0.142639115);
    sum = fma(sum, x, 0.199995399);
    sum = fma(sum, x, -0.333333313);
#else
    Real sum = -0.0191659065063043LF;
    sum = fma(sum, x, 0.03922268882347632LF);
    sum = fma(sum, x, -0.050851391487066376LF);
    sum = fma(sum, x, 0.05858089538610203LF);
    sum = fma(sum, x, -0.06664504610032648LF);
    sum = fma(sum, x, 0.0769218270524632LF);
    sum = fma(sum, x, -0.09090904557214267LF);
    sum = fma(sum, x, 0.11111111014741562LF);
    sum = fma(sum, x, -0.1428571428466014LF);
    sum = fma(sum, x, 0.1999999999999549LF);
    sum = fma(sum, x, -0.3333333333333333LF);
#endif
    return sum;
}

Real angle_of(Pair z) {
    Real large = maximum(abs(z.x), abs(z.y)), small = minimum(abs(z.x), abs(z.y));
    Real slope = mix(mix(divide(small, large), Real(1), small == large), Real(0), large == 0);
    bool is_diagonal = slope > Real(0.4142);
    precise Real t = mix(slope, divide_moderate(slope - 1, slope + 1), is_diagonal), square = t * t;
    precise Real rest = fma(t * square, arctangent_series(square), t);
    // The angle is quarters × π/2 ± rest, mirrored first in the diagonal and then in the y axis.
    bool is_steep = abs(z.y) > abs(z.x), is_left = has_sign_bit(z.x);
    Real quarters = mix(Real(is_steep), Real(0.5), is_diagonal);
    quarters = mix(quarters, 2 - quarters, is_left);
    precise Real angle = fma(quarters, HALF_PI_HIGH, fma(quarters, HALF_PI_LOW, negate_if(is_steep != is_left, rest)));
    return negate_if(has_sign_bit(z.y), angle);
}
