// The moments of several lone elements, in a few passes over registers, which is far less work than
// combining them one by one. They are measured from a rough mean, so that nothing cancels.
Moments moments_of(Moments terms[TERMS], bool is_present[TERMS]) {
    const Real LEAST = PER_TYPE(1.17549435e-38, 2.2250738585072014e-308LF);
    Real count = Real(0), from = Real(0), widest = Real(0), gaps[TERMS];
    UNROLL for (int place = 0; place < TERMS; place++)
        count += Real(is_present[place]);
    Real share = divide_moderate(Real(1), max(count, Real(1)));
    UNROLL for (int place = 0; place < TERMS; place++) {
        precise Real further = fma(terms[place].mean, share, from);
        from = is_present[place] ? further : from;
    }
    // The shares of the largest numbers may overflow, and those of the least are flushed to zero.
    bool is_flushed = all(bvec3(from == 0, is_present[0], abs(terms[0].mean) < 2 * TERMS * LEAST));
    from = is_flushed ? terms[0].mean : clamp(from, -LARGEST, LARGEST);
    UNROLL for (int place = 0; place < TERMS; place++) {
        precise Real gap = fma(terms[place].mean, Real(0.5), from * Real(-0.5));
        gaps[place] = is_present[place] ? gap : Real(0);
        widest = max(widest, abs(gaps[place]));
    }

    int field = field_near(widest);
    Real sum = Real(0), squares = Real(0);
    UNROLL for (int place = 0; place < TERMS; place++)
        sum = add(sum, gaps[place] = in_unit(gaps[place], field));
    Real centre = is_finite(sum) ? divide_moderate(sum, max(count, Real(1))) : sum;
    UNROLL for (int place = 0; place < TERMS; place++) {
        Real distance = is_present[place] ? subtract(gaps[place], centre) : Real(0);
        squares = fma(distance, distance, squares);
    }

    // Half the way is added twice, as all of it could overflow.
    Real shift = times_power_of_two(centre, field - EXPONENT_BIAS);
    precise Real middle = from + shift, mean = middle + shift;
    precise Real low = rounded_off(from, shift, middle) + rounded_off(middle, shift, mean);
    return with_field(Moments(mean, mix(Real(0), low, is_finite(mean)), squares, count), field);
}
