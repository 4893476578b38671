// The terms of a Scaled whose peak is known, for the kernels that take many at a time. Each spends
// as few instructions as it can on one exponential.

// Splits x, which is within the range of exp(), as exponent × log 2 + the result. `scale` is
// 2^(exponent + lift), or 0 one below the least normal power.
Real split_off_scale(Real x, const int lift, out Real scale) {
    // Adding this leaves no bits for a fraction, and a biased exponent in the last bits.
    Real rounder = PER_TYPE(12582912.0, 6755399441055744.0LF) + (EXPONENT_BIAS + lift);
    precise Real rounded = fma(x, Real(1.44269504), rounder);
    precise Real whole = rounded - rounder;
    uvec2 words = uvec2(0, PER_TYPE(floatBitsToUint(rounded), WORDS_OF(rounded).x) << EXPONENT_SHIFT);
    scale = REAL_OF(words);
    precise Real rest = fma(whole, -LOG_2_LOW, fma(whole, -LOG_2_HIGH, x));
    return rest;
}

// A term that is absent may have been loaded all the same, and a sum of NaN would outlast a weight of zero.
Scaled term_if(bool is_present, Scaled term) { return Scaled(is_present ? term.peak : Real(-INFINITY), is_present ? term.sum : Real(1)); }

// A NaN may be passed over here, and shows in the sum. On a CPU max() is a series of instructions.
void raise_peak(inout Scaled block, Scaled term) {
    block.peak = LOADS == LOADS_UNIFORM ? mix(block.peak, term.peak, term.peak > block.peak) : max(block.peak, term.peak);
}

// A term that is infinite, or far below the peak, adds nothing here.
void add_below_peak(inout Scaled block, Scaled term) {
    const Real WIDEST = PER_TYPE(88.0, 709.0LF);
    Real gap = subtract(term.peak, clamp(block.peak, -LARGEST, LARGEST)), scale;
    Real rest = split_off_scale(mix(gap, -WIDEST, abs(gap) > WIDEST), 0, scale);
    precise Real growth = fma(fma(exponential_series(rest), rest, Real(1)), rest, Real(1));
    block.sum = fma(growth * term.sum, scale, block.sum);
}

// An infinite peak is the whole's logarithm, given any sum above zero.
Scaled close_block(Scaled block) { return Scaled(block.peak, add(block.sum, Real(isinf(block.peak)))); }

// Adds what came before.
Scaled close_block(Scaled block, Scaled before) {
    add_below_peak(block, before);
    return close_block(block);
}

// exp(x - peak) / sum. The reciprocal is in two parts, and is the same throughout a row.
Real share_of(Scaled total, Real x) {
    // The sum is from 1 up to a count, so lifting the smallest terms is all that the range asks for.
    const int LIFT = PER_TYPE(32, 64);
    Real inverse = divide_moderate(Real(1), total.sum);
    Real high = multiply(inverse, Real(exp2(-LIFT)));
    Real low = multiply(remainder_after(Real(1), inverse, total.sum), high);
    Real gap = subtract(x, total.peak), scale;
    Real rest = split_off_scale(mix(gap, EXP_LOWEST, gap < EXP_LOWEST), LIFT, scale);
    precise Real growth = fma(rest * rest, exponential_series(rest), rest);
    return multiply(add(fma(growth, high, low), high), scale);
}
