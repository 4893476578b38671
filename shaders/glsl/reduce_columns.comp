// A fold in which each team owns one run of outputs and walks all that is folded into them.
// Elements are folded in blocks of BLOCK, which keeps the rounding error of long sums small,
// and DEPTH of them are unrolled.
const Group KEPT = GROUP_0;
const Group FOLDED = GROUP_1;

void main() {
    uint piece = workgroup_index() * TEAMS + team_index();
    uint remaining;
    Offsets start = locate(origin, KEPT, min(piece, size_of(KEPT) - 1), remaining);

    Total totals[RUN];
    UNROLL for (int index = 0; index < RUN; index++)
        totals[index] = neutral();

    uint first = 0;
    ROLLED do {
        Total block[RUN];
        UNROLL for (int index = 0; index < RUN; index++)
            block[index] = neutral();
        uint end = min(first + BLOCK, size_of(FOLDED));
        ROLLED do {
            UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
                bool is_present = depth == 0 || first + depth < end;
                Early run[RUN];
                load_early_run(locate(start, FOLDED, is_present ? first + depth : first), strides_of(KEPT), remaining, run);
                UNROLL for (int index = 0; index < RUN; index++)
                    block[index] = accumulate_if(is_present, block[index], run[index]);
            }
            first += DEPTH;
        } while (DEPTH < BLOCK && first < end);
        UNROLL for (int index = 0; index < RUN; index++)
            totals[index] = combine(totals[index], block[index]);
    } while (first < size_of(FOLDED));

    if (piece < size_of(KEPT))
        finish_run(totals, start, strides_of(KEPT), remaining);
}
