#if BYTES == 2 && !IS_F16
    // Each lane has a word, of which all take the same half.
    Memory_32 words = Memory_32(addresses[TENSOR] + uint64_t(at + ahead & ~1u) * BYTES);
    UNROLL for (int index = 0; index < RUN; index++)
        run[index] = DECODE(words_in_lanes(words, index * LANES) >> (at + ahead) % 2 * 16 & 0xffffu);
#else
    // The even elements of two vectors.
    UNROLL for (int index = 0; index < 2 * RUN; index++) {
        Value evens = subgroupShuffle(LOAD_VECTOR(at, ahead + index * LANES, 1), even_lane);
        run[index / 2] = index % 2 == 0 || is_in_upper_half ? evens : run[index / 2];
    }
#endif
