// Going down a run of columns, for reduce_columns.comp, which names the function WALK and what it calls:
// ADD_DEPTHS, and COMBINE for two totals.

void WALK(Offsets start, uint remaining, out Total totals[RUN]) {
    UNROLL for (int index = 0; index < RUN; index++)
        totals[index] = neutral();
#if ONE_BLOCK
    ADD_DEPTHS(start, remaining, 0, size_of(FOLDED), totals);
#else
    uint first = 0;
    int left = countdown(size_of(FOLDED));
    ROLLED do {
        Total block[RUN];
        UNROLL for (int index = 0; index < RUN; index++)
            block[index] = neutral();
        uint end = min(first + BLOCK, size_of(FOLDED));
        uint place = first;
        int left_in_block = countdown(end - first);
        ROLLED do {
            ADD_DEPTHS(start, remaining, place, end, block);
            place += DEPTH;
        } while (DEPTH < BLOCK && (left_in_block -= DEPTH) > 0);
        first += BLOCK;
        UNROLL for (int index = 0; index < RUN; index++)
            totals[index] = COMBINE(totals[index], block[index]);
    } while ((left -= BLOCK) > 0);
#endif
}

#undef WALK
#undef ADD_DEPTHS
#undef COMBINE
