// sin and cos. An argument of 1 or more is counted in quarter turns by the method of Payne and
// Hanek: its significand is multiplied, in integers, by just those bits of 2/π that bear on the
// result. That is as accurate for the largest numbers as for small ones.

// (sin(a) - a) / a³, where x = a² is at most 1
Real sine_series(Real x) {
#if REAL_BITS == 32
    Real sum = 2.70606688e-06;
    sum = fma(sum, x, -0.000198381749);
    sum = fma(sum, x, 0.00833332725);
    sum = fma(sum, x, -0.166666672);
#else
    Real sum = -7.549371704181243e-13LF;
    sum = fma(sum, x, 1.6057701922579786e-10LF);
    sum = fma(sum, x, -2.5052099244914114e-08LF);
    sum = fma(sum, x, 2.755731919201122e-06LF);
    sum = fma(sum, x, -0.00019841269841216566LF);
    sum = fma(sum, x, 0.0083333333333333LF);
    sum = fma(sum, x, -0.16666666666666666LF);
#endif
    return sum;
}

// (cos(a) - 1 + a²/2) / a⁴, likewise
Real cosine_series(Real x) {
#if REAL_BITS == 32
    Real sum = 2.43917311e-05;
    sum = fma(sum, x, -0.0013887356);
    sum = fma(sum, x, 0.0416666567);
#else
    Real sum = 4.7251147064766145e-14LF;
    sum = fma(sum, x, -1.1469999475427464e-11LF);
    sum = fma(sum, x, 2.087675190511727e-09LF);
    sum = fma(sum, x, -2.7557319206204856e-07LF);
    sum = fma(sum, x, 2.4801587301557676e-05LF);
    sum = fma(sum, x, -0.001388888888888887LF);
    sum = fma(sum, x, 0.041666666666666664LF);
#endif
    return sum;
}

// Returns what is left, from -1/2 to 1/2, after the nearest whole number of quarter turns. The low
// two bits of `quarters` count those.
Pair count_quarter_turns(Real size, out uint quarters) {
    const uint HIDDEN_BIT = 1u << EXPONENT_SHIFT;
    uvec2 words = WORDS_OF(size);
    uint exponent = (words.y >> EXPONENT_SHIFT) - EXPONENT_BIAS & EXPONENT_BIAS;
    words.y = words.y & HIDDEN_BIT - 1 | HIDDEN_BIT;
    uvec4 first, last, high, low;
    // The product has two bits before the point. Carries move from each word to the one before.
#if REAL_BITS == 32
    bits_of_two_over_pi(exponent + 29 & 255, first, last);
    umulExtended(uvec4(words.y), first, high, low);
    uint carry, next = uaddCarry(low.y, high.z, carry), top = low.x + high.y + carry;
    Pair rest = exact_sum(float(int(top << 2) >> 8) * exp2(-24.0), float((top & 63) << 18 | next >> 14) * exp2(-48.0));
    rest = add_to_pair(rest, float(next & 0x3fff) * exp2(-62.0));
#else
    bits_of_two_over_pi(exponent, first, last);
    uvec4 middle = uvec4(first.y, last.xyz), carry, carries;
    umulExtended(uvec4(words.x), middle, high, low);
    uvec4 sum = uaddCarry(words.x * first, high, carries);
    sum = uaddCarry(sum, words.y * middle, carry), carries += carry;
    umulExtended(uvec4(words.y), last, high, low);
    sum = uaddCarry(sum, high, carry), carries += carry;
    uint top = sum.x + carries.y;
    const double WORD = 1.0LF / 4294967296.0LF;
    Pair rest = exact_sum(double(int(top << 2)) * WORD, add(double(sum.y), double(carries.z)) * (4 * WORD * WORD));
    rest = add_to_pair(rest, add(double(sum.z), double(carries.w)) * (4 * WORD * WORD * WORD));
    rest = add_to_pair(rest, double(sum.w) * (4 * WORD * WORD * WORD * WORD));
#endif
    quarters = top + (1u << 29) >> 30;
    return rest;
}

// The cosine and the sine of quarters × π/2 + angle, for an angle of at most 1 in size.
Pair point_on_circle(uint quarters, Pair angle) {
    precise Real square = angle.x * angle.x, parabola = fma(square, Real(-0.5), Real(1));
    precise Real up = angle.x + fma(angle.x * square, sine_series(square), angle.y * parabola);
    precise Real across = parabola + fma(square * square, cosine_series(square), -angle.x * angle.y);
    bool is_turned = (quarters & 1) != 0;
    return Pair(negate_if((quarters + 1 & 2) != 0, mix(across, up, is_turned)),
                negate_if((quarters & 2) != 0, mix(up, across, is_turned)));
}

Pair cosine_and_sine(Real x) {
    uint quarters;
    Real size = abs(x);
    Pair angle = multiply_pairs(count_quarter_turns(size, quarters), Pair(HALF_PI_HIGH, HALF_PI_LOW));
    Pair point = point_on_circle(mix(quarters, 0u, size < 1), mix(angle, Pair(size, 0), bvec2(size < 1)));
    point.y = mix(negate_if(has_sign_bit(x), point.y), x, size < NEGLIGIBLE);
    return mix(Pair(NOT_A_NUMBER), point, bvec2(is_finite(x)));
}

Real cosine(Real x) { return cosine_and_sine(x).x; }
Real sine(Real x) { return cosine_and_sine(x).y; }

// The cosine and the sine of (quarters + rest) × π/2, for a rest of at most 1/2 in size.
Pair point_after_quarter_turns(uint quarters, Real rest) {
    return point_on_circle(quarters, Pair(multiply(rest, HALF_PI_HIGH), 0));
}
