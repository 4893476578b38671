// Passes the whole depth of both operands through shared memory, and calls accumulate_depth() for each.
void accumulate_all_depths() {
    left_fetch(0);
    right_fetch(0);
    uint first = 0;
    ROLLED for (; first + DEPTH < size_of(DEPTH_AXES); first += DEPTH) {
        left_share();
        right_share();
        left_fetch(first + DEPTH);
        right_fetch(first + DEPTH);
        barrier();
        ROLLED for (uint part = 0; part < DEPTH; part += UNROLLED_DEPTHS)
            UNROLL for (uint depth = 0; depth < UNROLLED_DEPTHS; depth++)
                accumulate_depth(part + depth);
        own_buffer ^= BUFFERS - 1;
        if (BUFFERS == 1)
            barrier();
    }
    // The last slice may be short. It is not padded, as no padding suits every body and fold.
    left_share();
    right_share();
    barrier();
    ROLLED for (uint depth = 0; first + depth < size_of(DEPTH_AXES); depth++)
        accumulate_depth(depth);
}
