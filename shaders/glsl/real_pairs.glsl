// A Pair holds a number to twice the precision of Real, as a high part (x) plus a low part (y).

// `large` is zero, or a multiple of the last bit of `small`, as any number of greater size is.
Pair exact_sum(Real large, Real small) {
    precise Real high = large + small;
    precise Real low = small - (high - large);
    return Pair(high, low);
}

// What the rounded `sum` of two numbers lacks, by Knuth's method, which does not ask which is the larger.
Real rounded_off(Real x, Real y, Real sum) {
    precise Real moved = sum - x, lacked = (x - (sum - moved)) + (y - moved);
    return lacked;
}

// Adds a term that is small in the sense of exact_sum().
Pair add_to_pair(Pair sum, Real small) {
    Pair next = exact_sum(sum.x, small);
    return Pair(next.x, add(next.y, sum.y));
}

Pair add_pairs(Pair x, Pair y) {
    precise Real high = x.x + y.x, low = rounded_off(x.x, y.x, high) + (x.y + y.y);
    return exact_sum(high, low);
}

// The same where the sum may not be finite, and then has no low part.
Pair add_any_pairs(Pair x, Pair y) {
    Pair sum = add_pairs(x, y);
    return is_finite(sum.y) ? sum : Pair(add(x.x, y.x), 0);
}

Pair split_in_halves(Real x) {
    uvec2 words = WORDS_OF(x) & PER_TYPE(uvec2(0, ~0u << 12), uvec2(~0u << 27, ~0u));
    return Pair(REAL_OF(words), subtract(x, REAL_OF(words)));
}

// whole - x × y without rounding the product, for a `whole` that is close to it. Vulkan does not promise that
// fma() is fused, and where that is not known this takes Dekker's method.
Real remainder_after(Real whole, Real x, Real y) {
#if FUSES_MULTIPLY_ADD
    precise Real rest = fma(-x, y, whole);
#else
    Pair left = split_in_halves(x), right = split_in_halves(y);
    precise Real rest = whole - left.x * right.x - left.x * right.y - left.y * right.x - left.y * right.y;
#endif
    return rest;
}

Pair exact_product(Real x, Real y) {
    Real high = multiply(x, y);
    return Pair(high, -remainder_after(high, x, y));
}

Pair multiply_pairs(Pair x, Pair y) {
    Pair product = exact_product(x.x, y.x);
    precise Real low = fma(x.x, y.y, fma(x.y, y.x, product.y));
    return Pair(product.x, low);
}
