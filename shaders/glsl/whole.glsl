// Signed integers of 64 bits as a low and a high word, for devices with and without int64_t. The
// binder has made sure that nothing overflows.

ivec2 decode_whole(uvec2 stored) { return ivec2(stored); }
uvec2 encode_whole(ivec2 value) { return uvec2(value); }
ivec2 to_whole(uvec2 position) { return ivec2(position); }
ivec2 to_whole(int x) { return ivec2(x, x >> 31); }
ivec2 disguise(ivec2 x) { return x; }

// With uaddCarry here, Mesa 26 aborts at subgroups of more than 8.
ivec2 add(ivec2 x, ivec2 y) {
    uint low = uint(x.x) + uint(y.x);
    return ivec2(low, x.y + y.y + int(low < uint(x.x)));
}

ivec2 negate(ivec2 x) { return add(~x, ivec2(1, 0)); }
ivec2 subtract(ivec2 x, ivec2 y) { return add(x, negate(y)); }

ivec2 multiply(ivec2 x, ivec2 y) {
    uint high, low;
    umulExtended(uint(x.x), uint(y.x), high, low);
    return ivec2(low, int(high) + x.x * y.y + x.y * y.x);
}

bool precedes(ivec2 x, ivec2 y) { return mix(x.y < y.y, uint(x.x) < uint(y.x), x.y == y.y); }
ivec2 is_equal(ivec2 x, ivec2 y) { return ivec2(x == y, 0); }
ivec2 is_unequal(ivec2 x, ivec2 y) { return ivec2(x != y, 0); }
ivec2 is_less(ivec2 x, ivec2 y) { return ivec2(precedes(x, y), 0); }
ivec2 is_at_most(ivec2 x, ivec2 y) { return ivec2(!precedes(y, x), 0); }
ivec2 is_greater(ivec2 x, ivec2 y) { return is_less(y, x); }
ivec2 is_at_least(ivec2 x, ivec2 y) { return is_at_most(y, x); }

ivec2 where(ivec2 test, ivec2 x, ivec2 y) { return mix(y, x, bvec2(test != ivec2(0))); }
ivec2 minimum(ivec2 x, ivec2 y) { return where(is_less(y, x), y, x); }
ivec2 maximum(ivec2 x, ivec2 y) { return where(is_less(x, y), y, x); }
ivec2 magnitude(ivec2 x) { return mix(x, negate(x), bvec2(x.y < 0)); }
void set_zero(out ivec2 x) { x = ivec2(0); }
