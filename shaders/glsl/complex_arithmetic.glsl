// Arithmetic on the type Complex, whose parts are Real.

Complex add(Complex x, Complex y) { precise Complex result = x + y; return result; }
Complex subtract(Complex x, Complex y) { precise Complex result = x - y; return result; }
Complex negate(Complex x) { return -x; }
Complex disguise(Complex x) { return Complex(disguise(x.x), disguise(x.y)); }

Complex multiply(Complex x, Complex y) {
    precise Complex result = Complex(x.x * y.x - x.y * y.y, x.x * y.y + x.y * y.x);
    return result;
}

// In a contraction all lanes share x, whose sign lavapipe would turn before it broadcasts it.
Complex multiply_add(Complex x, Complex y, Complex total) {
    return Complex(fma(x.y, -y.y, fma(x.x, y.x, total.x)), fma(x.y, y.x, fma(x.x, y.y, total.y)));
}

// Smith's method, which does not square the divisor. Its sums could still double a part, so the
// largest numbers are scaled down first.
Complex divide(Complex x, Complex y) {
    bool is_flat = abs(y.x) >= abs(y.y);
    Real scale = any(greaterThan(max(abs(x), abs(y)), Complex(HALF_OF_LARGEST))) ? Real(0.5) : Real(1);
    precise Complex divisor = (is_flat ? y : y.yx) * scale, dividend = (is_flat ? x : x.yx) * scale;
    Real slope = divide(divisor.y, divisor.x);
    precise Real size = divisor.x + divisor.y * slope;
    precise Real along = dividend.x + dividend.y * slope, across = dividend.y - dividend.x * slope;
    Complex result = Complex(divide(along, size), divide(is_flat ? across : -across, size));
    precise Complex by_zero = x * disguise(Real(INFINITY));
    return y == Complex(0) ? by_zero : result;
}

Complex is_equal(Complex x, Complex y) { return Complex(x == y, disguise(Real(0))); }
Complex is_unequal(Complex x, Complex y) { return Complex(x != y, disguise(Real(0))); }
Complex where(Real test, Complex x, Complex y) { return test != 0 ? x : y; }

// Scaled by the larger part, so that the squares neither overflow nor vanish.
Real magnitude(Complex x) {
    Real large = maximum(abs(x.x), abs(x.y)), small = minimum(abs(x.x), abs(x.y));
    Real ratio = divide(small, large);
    precise Real result = large * root_of_normal(1 + ratio * ratio);
    return any(isinf(x)) ? Real(INFINITY) : small == 0 ? large : result;
}

Complex conjugate(Complex x) { return Complex(x.x, -x.y); }
Complex pair_of(Real x, Real y) { return Complex(x, y); }

// Two real folds at once.
Complex maxima(Complex x, Complex y) { return Complex(maximum(x.x, y.x), maximum(x.y, y.y)); }
Complex add_and_maximum(Complex x, Complex y) { return Complex(add(x.x, y.x), maximum(x.y, y.y)); }
void set_lowest(out Complex x) { x = Complex(-INFINITY); }
void set_zero_and_lowest(out Complex x) { x = Complex(0, -INFINITY); }

// A maximum, and how many elements tie for it.
Complex add_ties(Complex x, Complex y) {
    Real peak = maximum(x.x, y.x);
    Real count = add(mix(x.y, Real(0), x.x < y.x), mix(y.y, Real(0), y.x < x.x));
    return Complex(peak, mix(count, peak, isnan(peak)));
}
void set_no_ties(out Complex x) { x = Complex(-INFINITY, 0); }

Real real_part(Complex x) { return x.x; }
Real imaginary_part(Complex x) { return x.y; }

void set_zero(out Complex x) { x = Complex(0); }
void set_one(out Complex x) { x = Complex(1, 0); }
