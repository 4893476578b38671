#if HAS_WHOLE_WORDS
    // LLVM makes no vector load of 16-bit elements that stay integers, so those of bf16 go as words.
    Memory_32 words = Memory_32(packUint2x32(tensors[TENSOR].xy) + uint64_t(at) * BYTES);
    uint own;
    UNROLL for (int index = 0; index < RUN; index++) {
        UNROLL for (int lane = 0; lane < LANES; lane++) {
            if (index % 2 == 1)
                continue;
            uint other = words.elements[(ahead + index * LANES) / 2 + lane];
            own = lane == 0 || is_lane[lane] ? other : own;
        }
        run[index] = DECODE(subgroupShuffle(own, place_in_run(index % 2) / 2) >> lane_index % 2 * 16);
    }
#else
    // All lanes load all elements and keep their own, which LLVM turns into one vector load.
    UNROLL for (int index = 0; index < RUN; index++) {
        Moved own = READ_MOVED(at, ahead + index * LANES);
        UNROLL for (int lane = 1; lane < LANES; lane++) {
            Moved other = READ_MOVED(at, ahead + index * LANES + lane);
            own = is_lane[lane] ? other : own;
        }
        run[index] = DECODE(to_stored(own));
    }
#endif
