// Reading a table. `start` is where the step's axes lead. An offset is at most `last`, but one that an earlier
// step has stored may be anything where a run overhangs.

Element LOOK_UP(int start, int offset, int last) {
    uint at = uint(start) + min(uint(offset), uint(last));
#if ACCESS == RUN_WIDE
    // Both are those of the first lane, whose neighbours the others want.
    return LOAD_VECTOR(at, 0, 1);
#else
    return DECODE(READ_ELEMENT(at, 0));
#endif
}

#if USES_WHOLE
Element LOOK_UP(int start, ivec2 offset, ivec2 last) {
    offset = maximum(minimum(offset, last), ivec2(0));
    ivec2 bytes = multiply(add(offset, ivec2(start, 0)), ivec2(BYTES, 0));
    uvec2 address = uvec2(add(ivec2(tensors[TENSOR].xy), bytes));
#if BYTES == 1
    return DECODE(Memory(uvec2(address.x & ~3u, address.y)).elements[0] >> address.x % 4 * 8);
#else
    return DECODE(to_stored(WIDENED(Memory(address).elements[0])));
#endif
}
#endif

#undef LOOK_UP
