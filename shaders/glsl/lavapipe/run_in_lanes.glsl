    // All lanes load all elements and keep their own, which LLVM turns into one vector load.
    UNROLL for (int index = 0; index < RUN; index++) {
        Moved own = READ_MOVED(at, ahead + index * LANES);
        UNROLL for (int lane = 1; lane < LANES; lane++) {
            Moved other = READ_MOVED(at, ahead + index * LANES + lane);
            own = is_lane[lane] ? other : own;
        }
        run[index] = DECODE(to_stored(own));
    }
