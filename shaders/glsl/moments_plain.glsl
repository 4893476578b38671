// Moments by way of plain sums, which are held in a Moments: in `mean` that of the distances from a centre,
// and in `squares` that of their squares.

void add_distance(inout Moments sums, Moments term, Moments centre, bool is_present) {
    Real distance = is_present ? subtract(term.mean, centre.mean) : Real(0);
    sums.mean = add(sums.mean, distance);
    sums.squares = fma(distance, distance, sums.squares);
}

Moments add_sums(Moments x, Moments y) { return Moments(add(x.mean, y.mean), Real(0), add(x.squares, y.squares), Real(0)); }

// From the sums about zero.
Moments rough_centre(Moments sums, uint count) {
    return Moments(divide_moderate(sums.mean, Real(count)), Real(0), Real(0), Real(count));
}

// Returns false if a square may have overflowed or vanished, or if the centre was so far from the mean
// that the squares cancel.
bool moments_from_sums(Moments sums, Moments centre, out Moments moments) {
    const Real LEAST_VARIANCE = PER_TYPE(1e-28, 1e-280LF);
    Real shift = divide_moderate(sums.mean, centre.count), excess = multiply(shift, sums.mean);
    Real squares = subtract(sums.squares, excess), mean = add(centre.mean, shift);
    int field = (field_near(squares) + EXPONENT_BIAS) / 2;
    Real scaled = in_unit(in_unit(multiply(squares, Real(0.25)), field), field);
    moments = with_field(Moments(mean, rounded_off(centre.mean, shift, mean), scaled, centre.count), field);
    return all(bvec3(is_finite(sums.squares), squares > centre.count * LEAST_VARIANCE, excess < squares * Real(0.25)));
}
