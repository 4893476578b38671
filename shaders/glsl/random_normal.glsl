// The Box-Muller transform in the type Real: two words give the radius, and two the angle.
Real normal_real(uvec2 seed, uvec2 position) {
    uvec4 words = philox(seed, uvec4(position, 1, 0));
    // Never zero, so the result is finite.
    precise Real share = fma(Real(words.y) + Real(0.5), Real(PER_WORD), Real(words.x)) * PER_WORD;
    Real radius = square_root(abs(2 * finite_logarithm(share, 0)));
    precise Real rest = fma(Real(words.w), Real(4 * PER_WORD), Real(int(words.z << 2))) * PER_WORD;
    return radius * point_after_quarter_turns(words.z + (1u << 29) >> 30, rest).x;
}
