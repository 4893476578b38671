#if HAS_WHOLE_WORDS || BYTES == 2 && !IS_F16 && !READS_EXACTLY
    // LLVM makes no vector load of 16-bit elements that stay integers, so those of bf16 and of copies go as words.
    // Two vectors share a load, also from one call to the next: loads that overlap would not be vectors.
#if HAS_WHOLE_WORDS
    Memory_32 words = Memory_32(addresses[TENSOR] + uint64_t(at) * BYTES);
#else
    // A run that starts within a word has half of each of its own from that word on, and half from the next.
    uint start = at + ahead % LANES, shift = start % 2 * 16;
    Memory_32 words = Memory_32(addresses[TENSOR] + uint64_t(start & ~1u) * BYTES),
              next_words = Memory_32(addresses[TENSOR] + uint64_t(start + 1 & ~1u) * BYTES);
#endif
    UNROLL for (int index = 0; index < RUN; index++) {
        uint vector = ahead / LANES + index, first = vector / 2 * LANES;
#if HAS_WHOLE_WORDS
        uint own = words_in_lanes(words, ahead % LANES / 2 + first);
#else
        uint own = words_in_lanes(words, first) >> shift | words_in_lanes(next_words, first) << shift;
#endif
        // As a choice, and not a shift by the lane's number, LLVM makes one shuffle of bytes of this.
        own = subgroupShuffle(own, place_in_run(int(vector % 2)) / 2);
#if IS_BF16
        run[index] = decode_f32(is_odd_lane ? own & 0xffff0000u : own << 16);
#else
        run[index] = is_odd_lane ? own >> 16 : own & 0xffffu;
#endif
    }
#else
    UNROLL for (int index = 0; index < RUN; index++)
        run[index] = LOAD_VECTOR(at, ahead + index * LANES);
#endif
