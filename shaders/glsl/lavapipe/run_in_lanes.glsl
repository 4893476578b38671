#if HAS_WHOLE_WORDS
    // LLVM makes no vector load of 16-bit elements that stay integers, so those of bf16 go as words.
    // Two vectors share a load, also from one call to the next: loads that overlap would not be vectors.
    Memory_32 words = Memory_32(addresses[TENSOR] + uint64_t(at) * BYTES);
    UNROLL for (int index = 0; index < RUN; index++) {
        uint vector = ahead / LANES + index, own;
        UNROLL for (int lane = 0; lane < LANES; lane++) {
            uint other = words.elements[ahead % LANES / 2 + vector / 2 * LANES + lane];
            own = lane == 0 || is_lane[lane] ? other : own;
        }
        // As a choice, and not a shift by the lane's number, LLVM makes one shuffle of bytes of this.
        own = subgroupShuffle(own, place_in_run(int(vector % 2)) / 2);
        run[index] = decode_f32(is_odd_lane ? own & 0xffff0000u : own << 16);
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
