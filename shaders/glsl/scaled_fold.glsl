// A sum of exponentials, as exp(peak) × sum, where `peak` is the largest exponent so far.
// Nothing overflows, and one pass finds both the maximum and the sum.

struct Scaled {
    Real peak, sum;
};

Scaled scaled_exponential(Real x) { return Scaled(x, Real(1)); }

Scaled add(Scaled x, Scaled y) {
    // Equal infinities have no difference, and a row may be -inf for most of its length.
    Real gap = mix(abs(subtract(x.peak, y.peak)), Real(0), x.peak == y.peak);
    bool y_leads = y.peak > x.peak;
    Real sum = fma(y_leads ? x.sum : y.sum, decay(gap), y_leads ? y.sum : x.sum);
    return Scaled(y_leads ? y.peak : x.peak, sum);
}

Real logarithm(Scaled x) { return add(x.peak, logarithm(x.sum)); }

// The same logarithm before its two parts are added, which can round the smaller away.
Scaled logarithm_in_parts(Scaled x) { return Scaled(x.peak, logarithm(x.sum)); }
Real peak_of(Scaled parts) { return parts.peak; }
Real excess_of(Scaled parts) { return parts.sum; }

Real share_of(Scaled total, Real x) {
    Real own = exponential(subtract(x, total.peak));
#if DIVIDES_EXACTLY
    return divide(own, total.sum);
#else
    // The sum is from 1 up to a count, so lifting the smallest terms is all that the range asks for.
    const int LIFT = 60;
    return multiply(divide_moderate(multiply(own, Real(exp2(LIFT))), total.sum), Real(exp2(-LIFT)));
#endif
}

void set_zero(out Scaled x) { x = Scaled(Real(-INFINITY), Real(0)); }
