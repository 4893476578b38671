// Loading a vector of values that have two parts of PART_BYTES, as complex numbers and sums of exponentials do. It starts
// `ahead` of them past an address. Left to itself, LLVM would load some of their parts one by one, so these are shuffled
// out of two whole vectors.

// Of two vectors that follow one another, the elements from number `first` on, in steps of two.
uint every_other(uint low, uint high, int first) {
    uint lane = (2 * lane_index + first) % LANES;
    return mix(subgroupShuffle(low, lane), subgroupShuffle(high, lane), is_in_upper_half);
}

uvec2 word_pairs_in_lanes(Memory_32 parts, uint ahead) {
    uint low = words_in_lanes(parts, 2 * ahead), high = words_in_lanes(parts, 2 * ahead + LANES);
    return uvec2(every_other(low, high, 0), every_other(low, high, 1));
}

#if USES_F64
// The zero keeps the load whole.
double doubles_in_lanes(Memory_64 doubles, uint first) {
    uint64_t own = doubles.elements[first];
    UNROLL for (int lane = 1; lane < LANES; lane++) {
        uint64_t other = doubles.elements[first + lane];
        own = is_lane[lane] ? other : own;
    }
    return uint64BitsToDouble(own | hidden_zero());
}

// lavapipe has no fast shuffle of 64 bits, but LLVM makes one of these broadcasts.
double every_other(double low, double high, int first) {
    double of_low = subgroupBroadcast(low, first), of_high = subgroupBroadcast(high, first);
    UNROLL for (int lane = 1; lane < LANES / 2; lane++) {
        of_low = mix(of_low, subgroupBroadcast(low, 2 * lane + first), is_lane[lane]);
        of_high = mix(of_high, subgroupBroadcast(high, 2 * lane + first), is_lane[lane + LANES / 2]);
    }
    return is_in_upper_half ? of_high : of_low;
}

dvec2 double_pairs_in_lanes(Memory_64 parts, uint ahead) {
    double low = doubles_in_lanes(parts, 2 * ahead), high = doubles_in_lanes(parts, 2 * ahead + LANES);
    return dvec2(every_other(low, high, 0), every_other(low, high, 1));
}
#endif
