// Going through an invocation's share of a row, for fold_row.glsl, which names the function WALK and
// what it calls: ADD_BLOCK, and COMBINE for two totals.

OWN(Total) WALK(Offsets start) {
    const uint BLOCK_PIECES = DEPTH * ROW_TEAMS;
    uint first = 0, end = size_of(FOLDED) - uint(TAIL > 0);
    OWN(Total) total = OWN(neutral)();
#if TRIPS == 1
    total = ADD_BLOCK(total, start, 0, BLOCK_FILL, true);
#elif TRIPS > 1 && LONG_BLOCK
    ROLLED do {
        OWN(Total) part = OWN(neutral)();
        // What a loop with a countdown changes seems to differ between lanes afterwards.
        uint piece = first;
        int left = countdown(min(LONG_BLOCK * BLOCK_PIECES, end - first));
        ROLLED do {
            part = ADD_BLOCK(part, start, piece, BLOCK_FILL, false);
            piece += BLOCK_PIECES;
        } while ((left -= int(BLOCK_PIECES)) > 0);
        total = COMBINE(total, part);
    } while ((first += LONG_BLOCK * BLOCK_PIECES) < end);
#elif TRIPS > 1
    int left = countdown(end);
    ROLLED do {
        total = ADD_BLOCK(total, start, first, BLOCK_FILL, false);
        first += BLOCK_PIECES;
    } while ((left -= int(BLOCK_PIECES)) > 0);
#endif
#if TAIL > 0
    // In its turn, as a CPU fetches ahead along the row.
    total = ADD_BLOCK(total, start, TRIPS < MANY_TRIPS ? TRIPS : end, TAIL_FILL, TRIPS == 0);
#endif
    return total;
}

#undef WALK
#undef ADD_BLOCK
#undef COMBINE
