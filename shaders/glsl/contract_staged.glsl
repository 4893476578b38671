// Finishes STAGED_LINES rows of a tile from shared memory, with neighbouring threads on neighbouring
// elements of the result, whichever threads had the totals. The template supplies row_of_line(),
// staged_total() and staged_run(), and the result's columns as OUTPUT_AXES and OUTPUT_COLUMNS.
//
// With an OUTPUT_GAP above 1, columns that far apart are the neighbours. With an OUTPUT_EDGE, the rows
// are not aligned: runs start at each row's first whole sector, which has that many elements, and the
// columns before and after the whole sectors are stored one by one.

// The padding spreads columns that are a gap apart over the banks.
uint staged_index(uint line, uint column) { return line * STAGED_STRIDE + column + (OUTPUT_GAP > 1 ? column / 32 * 4 : 0); }

uint columns_before_sector(Offsets row, uint first_column) {
#if OUTPUT_EDGE > 0
    const uint BYTES = 32 / OUTPUT_EDGE;
    return (0 - tensors[0].x / BYTES - offset_in(row, 0) - first_column) % OUTPUT_EDGE;
#else
    return 0;
#endif
}

void finish_staged(Offsets start, uint first_row, uint first_column) {
    const uint SLOTS = OUTPUT_COLUMNS / OUTPUT_RUN, NEIGHBOURS = SLOTS / OUTPUT_GAP;
    ROLLED for (uint place = gl_LocalInvocationIndex; place < STAGED_LINES * SLOTS; place += THREADS) {
        uint line = place / SLOTS, slot = place % SLOTS, row = first_row + row_of_line(line), remaining;
        Offsets at = locate_clamped(start, ROW_AXES, row);
        uint column = columns_before_sector(at, first_column) + (slot % NEIGHBOURS * OUTPUT_GAP + slot / NEIGHBOURS) * OUTPUT_RUN;
        if (row >= size_of(ROW_AXES) || first_column + column >= size_of(OUTPUT_AXES) || slot >= SLOTS - OUTPUT_EDGE / OUTPUT_RUN)
            continue;
        at = locate(at, OUTPUT_AXES, first_column + column, remaining);
#if OUTPUT_RUN == 1
        finish(staged_total(staged_index(line, column)), at);
#else
        Total run[RUN];
        staged_run(staged_index(line, column), run);
        finish_run(run, at, strides_of(OUTPUT_AXES), OUTPUT_WHOLE_RUNS != 0 ? RUN : remaining);
#endif
    }
#if OUTPUT_EDGE > 0
    // A warp for each line, as two lines' edges could meet in a bank.
    const uint WARP = 32;
    ROLLED for (uint place = gl_LocalInvocationIndex; place < STAGED_LINES * WARP; place += THREADS) {
        uint line = place / WARP, slot = place % WARP, row = first_row + row_of_line(line);
        Offsets at = locate_clamped(start, ROW_AXES, row);
        uint column = slot < columns_before_sector(at, first_column) ? slot : OUTPUT_COLUMNS - OUTPUT_EDGE + slot;
        if (slot < OUTPUT_EDGE && row < size_of(ROW_AXES) && first_column + column < size_of(OUTPUT_AXES))
            finish(staged_total(staged_index(line, column)), locate(at, OUTPUT_AXES, first_column + column));
    }
#endif
}
