// A sum of squares, in units of the square of a power of two that follows the largest term. So
// nothing overflows or vanishes, and it rounds just as a plain sum would.

struct Squares {
    Real sum;
    int field; // the unit's exponent, with its bias
};

// The field of a unit near x, whose reciprocal is normal too.
int field_near(Real x) { return clamp(int(WORDS_OF(x).y << 1 >> EXPONENT_SHIFT + 1), 1, 2 * EXPONENT_BIAS - 1); }
Real in_unit(Real x, int field) { return times_power_of_two(x, EXPONENT_BIAS - field); }

Squares square_of(Real x) {
    Real scaled = in_unit(x, field_near(x));
    return Squares(multiply(scaled, scaled), field_near(x));
}

Squares add_squares(Squares x, Squares y) {
    bool y_leads = y.field > x.field;
    Real lesser = times_power_of_two(y_leads ? x.sum : y.sum, max(-2 * abs(x.field - y.field), 1 - EXPONENT_BIAS));
    return Squares(add(y_leads ? y.sum : x.sum, lesser), max(x.field, y.field));
}

// For a kernel that takes many elements at a time: the unit comes from the greatest of their high words, and
// each then takes two instructions.
int high_word_of(Real x) { return int(WORDS_OF(x).y & 0x7fffffffu); }
void start_squares(out Squares block, int greatest_word) {
    block = Squares(Real(0), field_near(REAL_OF(uvec2(0, greatest_word))));
}
void add_square(inout Squares block, Real x) {
    Real scaled = in_unit(x, block.field);
    block.sum = fma(scaled, scaled, block.sum);
}

#if USES_COMPLEX
Squares square_of(Complex x) { return add_squares(square_of(x.x), square_of(x.y)); }
#endif

Real root_of(Squares x) { return times_power_of_two(square_root(x.sum), x.field - EXPONENT_BIAS); }

void set_zero(out Squares x) { x = Squares(Real(0), 1); }
