// For the type Real, which Number is too, and for its complex numbers.

Real rectify(Real x) { return maximum(x, disguise(Real(0))); }
Real clip(Real x, Real low, Real high) { return minimum(maximum(x, low), high); }
Real round_up(Real x) { return ceil(x); }
Real sign_of(Real x) { return mix(mix(x, Real(1), x > 0), Real(-1), x < 0); }
Real tests_nan(Real x) { return Real(isnan(x)); }
Real tests_finite(Real x) { return Real(abs(x) < Real(INFINITY)); }
Real truth_of(Real x) { return Real(x != 0); }
Real nan_to_zero(Real x) { return mix(x, Real(0), isnan(x)); }
#include "piecewise_logic.glsl"

#if USES_COMPLEX
Real tests_nan(Complex x) { return Real(any(isnan(x))); }
Real tests_finite(Complex x) { return multiply(tests_finite(x.x), tests_finite(x.y)); }
Real truth_of(Complex x) { return Real(x != Complex(0)); }
Complex nan_to_zero(Complex x) { return mix(x, Complex(0), bvec2(any(isnan(x)))); }
#define Number Complex
#include "piecewise_logic.glsl"
#endif
