// A count, a mean, and the sum of the squared distances from it, combined as Chan, Golub and LeVeque
// do. The mean has a low part, so that nothing cancels however close the elements are. The squares are
// those of half the distances, in a unit as squares_fold.glsl has it, so that nothing overflows.
//
// To keep this to four numbers, the unit's field takes the last bits of one that can spare them: of
// the mean's low part in f32, and of the count in f64.
struct Moments {
    Real mean, mean_low, squares, count;
};

#if REAL_BITS == 32
int field_of(Moments x) { return floatBitsToInt(x.mean_low) & 0xff; }
Real low_of(Moments x) { return intBitsToFloat(floatBitsToInt(x.mean_low) & ~0xff); }
Real count_of(Moments x) { return x.count; }
Moments with_field(Moments x, int field) {
    return Moments(x.mean, intBitsToFloat(floatBitsToInt(x.mean_low) & ~0xff | field), x.squares, x.count);
}
#else
int field_of(Moments x) { return int(unpackDouble2x32(x.count).x & 0x7ffu); }
Real low_of(Moments x) { return x.mean_low; }
Real count_of(Moments x) { return packDouble2x32(unpackDouble2x32(x.count) & uvec2(~0x7ffu, ~0u)); }
Moments with_field(Moments x, int field) {
    return Moments(x.mean, x.mean_low, x.squares, packDouble2x32(unpackDouble2x32(count_of(x)) | uvec2(field, 0)));
}
#endif

// An infinity has no distance from itself.
Moments lone_moments(Real x) { return Moments(x, Real(0), mix(Real(NOT_A_NUMBER), Real(0), is_finite(x)), Real(1)); }

Real squares_in_unit(Moments x, int field) {
    return times_power_of_two(x.squares, max(2 * (field_of(x) - field), 1 - EXPONENT_BIAS));
}

// The mean moves from that of the larger part, so that its error is no more than a sum's would be.
Moments add_moments(Moments x, Moments y) {
    bool y_leads = count_of(y) > count_of(x);
    Real most = y_leads ? count_of(y) : count_of(x), least = y_leads ? count_of(x) : count_of(y);
    Real count = add(most, least), share = divide_moderate(least, max(count, Real(1)));
    precise Real gap = (y.mean * Real(0.5) - x.mean * Real(0.5)) + (low_of(y) - low_of(x)) * Real(0.5);
    gap = mix(gap, Real(0), least == 0);

    Real from = y_leads ? y.mean : x.mean;
    precise Real shift = gap * (share * (y_leads ? -2 : 2)) + (y_leads ? low_of(y) : low_of(x));
    precise Real mean = from + shift, low = rounded_off(from, shift, mean);
    bool is_ordinary = is_finite(mean);

    int field = max(max(field_of(x), field_of(y)), field_near(gap));
    Real distance = in_unit(gap, field);
    precise Real squares = squares_in_unit(x, field) + squares_in_unit(y, field) + distance * distance * (most * share);
    return with_field(Moments(mix(add(x.mean, y.mean), mean, is_ordinary), mix(Real(0), low, is_ordinary), squares, count), field);
}

Real mean_of(Moments x) { return x.mean; }

Real variance_of(Moments x) {
    return times_wide_power_of_two(divide(x.squares, count_of(x)), 2 * (field_of(x) + 1 - EXPONENT_BIAS));
}

Real deviation_of(Moments x) {
    return times_power_of_two(square_root(divide(x.squares, count_of(x))), field_of(x) + 1 - EXPONENT_BIAS);
}

void set_zero(out Moments x) { x = Moments(Real(0), Real(0), Real(0), Real(0)); }
