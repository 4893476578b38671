// Passes the whole depth of both operands through shared memory, and calls accumulate_depth() for each.

// With one buffer, its readers are waited for here. Were that right after their arithmetic, NVIDIA's compiler would
// read the whole slice into registers and do the arithmetic behind the barrier.
void share_slices() {
    if (BUFFERS == 1)
        barrier();
    left_share();
    right_share();
}

void accumulate_all_depths() {
    left_fetch(0);
    right_fetch(0);
    uint first = 0;
    ROLLED for (; first + DEPTH <= size_of(DEPTH_AXES); first += DEPTH) {
        share_slices();
        // The last slice is fetched again, which spares a branch. A ragged depth is clamped anyway.
        uint next = RAGGED_DEPTH != 0 ? first + DEPTH : min(first + DEPTH, size_of(DEPTH_AXES) - DEPTH);
        left_fetch(next);
        right_fetch(next);
        barrier();
        ROLLED for (uint part = 0; part < DEPTH; part += UNROLLED_DEPTHS)
            UNROLL for (uint depth = 0; depth < UNROLLED_DEPTHS; depth++)
                accumulate_depth(part + depth);
        own_buffer ^= BUFFERS - 1;
    }
#if RAGGED_DEPTH
    // The last slice is short. It is not padded, as no padding suits every body and fold.
    share_slices();
    barrier();
    ROLLED for (uint depth = 0; first + depth < size_of(DEPTH_AXES); depth++)
        accumulate_depth(depth);
#endif
}
