// Reading a table. `start` is where the step's axes lead, and the formula has brought `offset` within the
// table, whatever it was made from.

Element LOOK_UP(int start, int offset) {
    uint at = uint(start + offset);
#if ACCESS == RUN_WIDE
    // Both are those of the first lane, whose neighbours the others want.
    return LOAD_VECTOR(at, 0, 1);
#else
    return DECODE(READ_ELEMENT(at, 0));
#endif
}

#if USES_WHOLE
Element LOOK_UP(int start, ivec2 offset) {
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
