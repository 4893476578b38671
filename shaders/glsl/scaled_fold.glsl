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

#include "scaled_terms.glsl"

void set_zero(out Scaled x) { x = Scaled(Real(-INFINITY), Real(0)); }

#if USES_FURTHER_ELEMENTARY
// For logsoftmax `sum` leaves out the peak's own 1, beside which small terms would be rounded away.
Scaled lone_peak(Real x) { return Scaled(x, Real(0)); }

Scaled add_beside_peak(Scaled x, Scaled y) {
    Real gap = mix(abs(subtract(x.peak, y.peak)), Real(0), x.peak == y.peak);
    bool y_leads = y.peak > x.peak;
    Real sum = fma(add(y_leads ? x.sum : y.sum, Real(1)), decay(gap), y_leads ? y.sum : x.sum);
    return Scaled(y_leads ? y.peak : x.peak, sum);
}

Scaled logarithm_beside_peak(Scaled x) { return Scaled(x.peak, logarithm_of_one_plus(x.sum)); }
Real logarithm_of_share(Scaled parts, Real x) { return subtract(subtract(x, parts.peak), parts.sum); }

void set_no_peak(out Scaled x) { x = Scaled(Real(-INFINITY), Real(-1)); }
#endif
