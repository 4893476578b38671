// A map whose early inputs run fastest along another axis than the output, for lavapipe. A team
// loads ROWS runs along the inputs' axis, then stores across them, so that reads and writes both use
// whole cache lines. It goes on so for numbers.y rows, unless the launch is straight.
const Group ACROSS = GROUP_0; // led by the inputs' fastest axis
const Group ALONG = GROUP_1;  // the output's fastest axes

Offsets rows[ROWS];
Early block[ROWS][RUN];

// Of the lanes' elements number `index`, in so many rows.
void scatter_rows(int index, uint remaining, uint count) {
    if (place_in_run(index) < remaining) {
        UNROLL for (int row = 0; row < ROWS; row += 1 + ROWS_IN_PAIRS) {
            Offsets at = advance(rows[row], strides_of(ACROSS), min(place_in_run(index), remaining - 1));
            if (ROWS_ARE_WHOLE != 0 || row < count) {
#if ROWS_IN_PAIRS
                Offsets next = advance(rows[row + 1], strides_of(ACROSS), min(place_in_run(index), remaining - 1));
                store_neighbours(offset_in(at, 0), evaluate(block[row][index], load_late(at)),
                                 evaluate(block[row + 1][index], load_late(next)));
#else
                finish(block[row][index], at);
#endif
            }
        }
    }
}

#if VIEW_UNIT
// There all inputs are early.
void store_rows(int index, uint remaining, uint count) {
    BRANCH if (SUBGROUPS != 0 || all(bvec2(remaining >= (index + 1) * LANES, count >= ROWS))) {
        const int UNITS = ROWS / ELEMENTS_IN_UNIT;
        Offsets at[UNITS];
        Value0 values[UNITS][ELEMENTS_IN_UNIT];
        UNROLL for (int row = 0; row < ROWS; row++) {
            int unit = row / ELEMENTS_IN_UNIT;
            at[unit] = advance(rows[unit * ELEMENTS_IN_UNIT], strides_of(ACROSS), place_in_run(index));
            values[unit][row % ELEMENTS_IN_UNIT] = evaluate(block[row][index], load_late(at[unit]));
        }
        // A line of the cache gets all of its units before the next does.
        UNROLL for (int place = 0; place < LANES * UNITS; place++)
            store_unit_of_lane(offset_in(at[place % UNITS], 0), place / UNITS, values[place % UNITS]);
    } else {
        scatter_rows(index, remaining, count);
    }
}
#else
#define store_rows scatter_rows
#endif

void permute_block(Offsets start, uint remaining, uint top, uint end_row, bool has_piece) {
    UNROLL for (int row = 0; row < ROWS; row++) {
        rows[row] = locate_clamped(start, ALONG, top + row);
        load_early_run(rows[row], strides_of(ACROSS), remaining, block[row]);
    }
    UNROLL for (int index = 0; index < RUN; index++)
        if (has_piece)
            store_rows(index, remaining, end_row - top);
}

#if SUBGROUPS
const Group BLOCKS = GROUP_2; // tensor 0's strides count rows, and 1's pieces

void main() {
    Offsets place = locate(NO_OFFSETS, BLOCKS, part_of_subgroup(size_of(BLOCKS)));
    uint remaining, top = min(offset_in(place, 0), size_of(ALONG) - ROWS);
    Offsets start = locate_piece(origin, ACROSS, offset_in(place, 1), false, remaining);
    permute_block(start, remaining, top, top + ROWS, true);
}
#else
void main() {
    uint piece = workgroup_index() % numbers.x * TEAMS + team_index();
    uint top = workgroup_index() / numbers.x * numbers.y;
    uint end_row = min(top + numbers.y, size_of(ALONG));
    uint remaining;
    Offsets start = locate(origin, ACROSS, min(piece, size_of(ACROSS) - 1), remaining);

    ROLLED do {
        permute_block(start, remaining, top, end_row, TEAMS == 1 || piece < size_of(ACROSS));
    } while ((top += ROWS) < end_row);
}
#endif
