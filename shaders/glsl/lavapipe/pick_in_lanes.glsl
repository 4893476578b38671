// Gives each lane the element at its own one of some offsets that all lanes know. Loading them all is far
// faster than one load in which the lanes' addresses differ.
Value PICK(uint at[LANES], uint ahead) {
    Moved own = READ_MOVED(at[0], ahead);
    UNROLL for (int lane = 1; lane < LANES; lane++) {
        Moved other = READ_MOVED(at[lane], ahead);
        own = is_lane[lane] ? other : own;
    }
    return DECODE(to_stored(own));
}

// The same for neighbours, of which LLVM makes one vector load.
Value LOAD_VECTOR(uint at, uint ahead) {
    Moved own = READ_MOVED(at, ahead);
    UNROLL for (int lane = 1; lane < LANES; lane++) {
        Moved other = READ_MOVED(at, ahead + lane);
        own = is_lane[lane] ? other : own;
    }
    return DECODE(to_stored(own));
}
