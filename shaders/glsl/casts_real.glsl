// Conversions to and from the type Real.

Real to_real(float x) { return Real(x); }
Real to_real(int x) { return Real(x); }
#if USES_WHOLE
Real to_real(ivec2 x) { return to_real(uvec2(magnitude(x))) * Real(x.y < 0 ? -1 : 1); }
#endif
#if USES_F64
Real to_real(double x) { return Real(x); }
#endif

int to_i32(Real x) {
    const Real LIMIT = Real(2147483648.0);
    return isnan(x) ? 0 : x >= LIMIT ? 0x7fffffff : x <= -LIMIT ? int(0x80000000u) : truncated(x);
}

#if USES_I64
Real to_real(int64_t x) { return Real(x); }

int64_t to_i64(Real x) {
    const Real LIMIT = Real(9223372036854775808.0);
    const int64_t HIGHEST = 0x7fffffffffffffffl;
    return isnan(x) ? 0l : x >= LIMIT ? HIGHEST : x <= -LIMIT ? -HIGHEST - 1l : long_truncated(x);
}
#endif
