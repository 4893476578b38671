#if HAS_WHOLE_WORDS && RUN % 4 == 0
    // One vector of words holds four vectors of bytes. The zero keeps LLVM from making two shuffles of one.
    Memory_32 words = Memory_32(addresses[TENSOR] + uint64_t(at));
    uint own;
    UNROLL for (int index = 0; index < RUN; index++) {
        if (index % 4 == 0)
            own = words_in_lanes(words, (ahead + index * LANES) / 4);
        run[index] = DECODE(subgroupShuffle(own, place_in_run(index % 4) / 4 | hidden_zero()) << 24 - lane_index % 4 * 8 >> 24);
    }
#else
    // All lanes load the words that hold a vector's bytes, and each keeps the one that has its own.
    uint skew = HAS_WHOLE_WORDS != 0 ? 0 : (at + ahead) % 4, place = skew + lane_index;
    Memory_32 words = Memory_32(addresses[TENSOR] + uint64_t(at + ahead - skew));
    UNROLL for (int index = 0; index < RUN; index++) {
        uint own = words.elements[index * LANES / 4];
        UNROLL for (int word = 1; word < LANES / 4 + 1 - HAS_WHOLE_WORDS; word++) {
            uint other = words.elements[index * LANES / 4 + word];
            own = place / 4 == word ? other : own;
        }
        run[index] = DECODE(own << 24 - place % 4 * 8 >> 24);
    }
#endif
