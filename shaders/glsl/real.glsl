// Arithmetic on the type Real. `precise` keeps compilers from regrouping or fusing what the formula
// wrote, and NaN is tested by name because drivers differ on min() and max().

Real add(Real x, Real y) { precise Real result = x + y; return result; }
Real subtract(Real x, Real y) { precise Real result = x - y; return result; }
Real multiply(Real x, Real y) { precise Real result = x * y; return result; }
Real multiply_add(Real x, Real y, Real total) { return fma(x, y, total); }
Real negate(Real x) { return -x; }

Real is_equal(Real x, Real y) { return Real(x == y); }
Real is_unequal(Real x, Real y) { return Real(x != y); }
Real is_less(Real x, Real y) { return Real(x < y); }
Real is_at_most(Real x, Real y) { return Real(x <= y); }
Real is_greater(Real x, Real y) { return Real(x > y); }
Real is_at_least(Real x, Real y) { return Real(x >= y); }
Real where(Real test, Real x, Real y) { return test != 0 ? x : y; }

Real magnitude(Real x) { return abs(x); }
Real round_down(Real x) { return floor(x); }
// Some drivers' roundEven() is wrong in f64. From this number on there are no fractions.
Real round_to_even(Real x) {
    const Real WHOLE = PER_TYPE(8388608.0, 4503599627370496.0LF);
    Real size = subtract(add(abs(x), WHOLE), disguise(WHOLE));
    return mix(mix(x, mix(size, -size, x < 0), abs(x) < WHOLE), x, x == 0);
}
Real conjugate(Real x) { return x; }
Real real_part(Real x) { return x; }
Real imaginary_part(Real x) { return disguise(Real(0)); }

bool is_nan(Real x) { return isnan(x); }
Real minimum(Real x, Real y) { return mix(mix(x, y, y < x), y, isnan(y)); }
Real maximum(Real x, Real y) { return mix(mix(x, y, y > x), y, isnan(y)); }
// In a fold `total` starts infinite, and so is never NaN.
Real nan_minimum(Real total, Real x) { return mix(mix(total, x, x < total), total, isnan(x)); }
Real nan_maximum(Real total, Real x) { return mix(mix(total, x, x > total), total, isnan(x)); }

void set_zero(out Real x) { x = Real(0); }
void set_one(out Real x) { x = Real(1); }
void set_lowest(out Real x) { x = Real(-INFINITY); }
void set_highest(out Real x) { x = Real(INFINITY); }
