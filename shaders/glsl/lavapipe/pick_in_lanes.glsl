// LLVM takes the load of a vector apart if that is only shuffled or stored, and then keeps its elements on the stack.
#undef KEPT_WHOLE
#if (WHOLE_VECTOR_WIDTHS & BYTES) != 0
#define KEPT_WHOLE(moved) (moved | hidden_zero())
#else
#define KEPT_WHOLE(moved) moved
#endif

// Gives each lane the element at its own one of some offsets that all lanes know. Loading them all is far
// faster than one load in which the lanes' addresses differ. What is a constant belongs in `ahead`, as LLVM
// makes one vector load of elements that it sees to be neighbours.
Element PICK(uint at[LANES], uint ahead[LANES]) {
    Moved own = READ_MOVED(at[0], ahead[0]);
    UNROLL for (int lane = 1; lane < LANES; lane++) {
        Moved other = READ_MOVED(at[lane], ahead[lane]);
        own = is_lane[lane] ? other : own;
    }
    return DECODE(to_stored(WIDENED(KEPT_WHOLE(own))));
}

Element PICK(uint at[LANES], uint ahead) {
    uint aheads[LANES];
    UNROLL for (int lane = 0; lane < LANES; lane++)
        aheads[lane] = ahead;
    return PICK(at, aheads);
}

// The same for elements a constant `stride` apart. A shader has so many of these that arrays would slow its compiling.
Element LOAD_VECTOR(uint at, uint ahead, uint stride) {
    Moved own = READ_MOVED(at, ahead);
    UNROLL for (int lane = 1; lane < LANES; lane++) {
        Moved other = READ_MOVED(at, ahead + lane * stride);
        own = is_lane[lane] ? other : own;
    }
    return DECODE(to_stored(WIDENED(KEPT_WHOLE(own))));
}
