// locate_left() and accumulate_depths() for contract_texel.comp.
// Loads are dear, so the lanes load different parts of the left operand and pass them round. The totals do not fit in
// registers, so each row takes all its depths in one visit.

#if LEFT_PACKED
const int SPREAD = THREADS * RUN; // elements of the panel that the lanes hold between them
uint left_start;
Left spread[(DEPTH * ROWS + SPREAD - 1) / SPREAD][RUN];

void locate_left(Offsets start, uint tile) {
    left_start = offset_in(start, 1) + tile * numbers.w * ROWS + gl_SubgroupInvocationID * RUN;
}

void load_left(uint at, const int count) {
    UNROLL for (int first = 0; first < count * ROWS; first += SPREAD)
        load_run_1(left_start + at, first, 1, RUN, spread[first / SPREAD]);
}

Left left_element(int row, int depth) {
    int place = depth * ROWS + row;
    return from_lane(spread[place / SPREAD][place % RUN], place % SPREAD / RUN);
}
#else
const int LANE_ROWS = ROWS / THREADS;
uint left_rows[LANE_ROWS];
Left spread[LANE_ROWS][DEPTH + RUN];

void locate_left(Offsets start, uint tile) {
    UNROLL for (int row = 0; row < LANE_ROWS; row++) {
        uint index = tile * ROWS + row * THREADS + gl_SubgroupInvocationID;
        left_rows[row] = offset_in(locate_clamped(start, ROW_AXES, index), 1);
    }
}

void load_left(uint at, const int count) {
    const int together = LEFT_WIDE != 0 && count > 1 ? RUN : 1;
    UNROLL for (int row = 0; row < LANE_ROWS; row++) {
        UNROLL for (int first = 0; first < count; first += together) {
            Left run[RUN];
            if (together > 1)
                load_run_1(left_rows[row] + at, first, 1, RUN, run);
            else
                run[0] = load_1(left_rows[row] + at + first * left_stride(), first * LEFT_AHEAD);
            UNROLL for (int index = 0; index < together; index++)
                spread[row][first + index] = run[index];
        }
    }
}

Left left_element(int row, int depth) { return from_lane(spread[row / THREADS][depth], row % THREADS); }
#endif

void accumulate_depths(uint left_at, uint right_at, const int count) {
    Right right[DEPTH][RUN];
    UNROLL for (int depth = 0; depth < count; depth++)
        load_right(right_at, depth, right[depth]);
    load_left(left_at, count);
    UNROLL for (int row = 0; row < ROWS; row++) {
        UNROLL for (int depth = 0; depth < count; depth++) {
            Left left = left_element(row, depth);
            UNROLL for (int index = 0; index < RUN; index++) {
#if HOLDS_LATE
                late = held[row][index];
#endif
                block[row][index] = accumulate(block[row][index], Early(left, right[depth][index]));
            }
        }
    }
}
