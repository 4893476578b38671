// locate_left() and accumulate_depths() for contract_registers.comp, with uniform loads.
// Loads are cheap, and the totals fit in registers.
uint left_rows[ROWS];

void locate_left(Offsets start, uint tile) {
    UNROLL for (int row = 0; row < ROWS; row++)
        left_rows[row] = LEFT_PACKED != 0 ? offset_in(start, 1) + tile * numbers.w * ROWS
                                          : offset_in(locate_clamped(start, ROW_AXES, tile * ROWS + row), 1);
}

void accumulate_depths(uint left_at, uint right_at, const int count) {
    UNROLL for (int depth = 0; depth < count; depth++) {
        Right right[RUN];
        load_right(right_at, depth, right);
        UNROLL for (int row = 0; row < ROWS; row++) {
            Left left = load_1(left_rows[row] + left_at + depth * left_stride(),
                               depth * LEFT_AHEAD + LEFT_PACKED * row);
            UNROLL for (int index = 0; index < RUN; index++)
                block[row][index] = accumulate(block[row][index], Early(left, right[index]));
        }
    }
}
