// From a real number to an integer that can hold it. For any other number the result means nothing.
#if TRUNCATES_SLOWLY
// The significand, with its leading one at the top of a signed word, is shifted down by its exponent.
int truncated(float x) {
    uint bits = floatBitsToUint(x), dropped = 157 - (bits >> 23 & 0xffu);
    int size = int((bits << 8 | 1u << 31) >> 1 >> min(dropped, 31));
    return int(bits) < 0 ? -size : size;
}
#else
#define truncated int
#endif

#if TRUNCATES_SLOWLY && USES_I64
int64_t long_truncated(float x) {
    uint bits = floatBitsToUint(x), dropped = 189 - (bits >> 23 & 0xffu);
    int64_t size = int64_t(uint64_t(bits << 8 | 1u << 31) << 31 >> min(dropped, 63));
    return int(bits) < 0 ? -size : size;
}
#if USES_F64
int64_t long_truncated(double x) { return int64_t(x); }
#endif
#else
#define long_truncated int64_t
#endif

#if USES_F64
// Of a whole number within 2^51, in two's complement.
uint low_word(double whole) { return unpackDouble2x32(whole + 6755399441055744.0LF).x; }
#if TRUNCATES_SLOWLY
int truncated(double x) { return int(low_word(trunc(x))); }
#endif
#endif
