// All lanes load all words and keep their own, which LLVM turns into one vector load.
uint words_in_lanes(Memory_32 words, uint first) {
    uint own = words.elements[first];
    UNROLL for (int lane = 1; lane < LANES; lane++) {
        uint other = words.elements[first + lane];
        own = is_lane[lane] ? other : own;
    }
    return own;
}
