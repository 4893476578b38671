// A fold in which each team owns one run of outputs and walks all that is folded into them.
// Elements are folded in blocks of BLOCK, which keeps the rounding error of long sums small.
const Group KEPT = GROUP_0;
const Group FOLDED = GROUP_1;

void main() {
    uint piece = workgroup_index() * TEAMS + team_index();
    uint remaining;
    Offsets start = locate(origin, KEPT, min(piece, size_of(KEPT) - 1), remaining);

    Total totals[RUN];
    UNROLL for (int index = 0; index < RUN; index++)
        totals[index] = neutral();

    ROLLED for (uint first = 0; first < size_of(FOLDED); first += BLOCK) {
        Total block[RUN];
        UNROLL for (int index = 0; index < RUN; index++)
            block[index] = neutral();
        uint end = min(first + BLOCK, size_of(FOLDED));
        for (uint element = first; element < end; element++) {
            Early run[RUN];
            load_early_run(locate(start, FOLDED, element), strides_of(KEPT), remaining, run);
            UNROLL for (int index = 0; index < RUN; index++)
                block[index] = accumulate(block[index], run[index]);
        }
        UNROLL for (int index = 0; index < RUN; index++)
            totals[index] = combine(totals[index], block[index]);
    }

    if (piece < size_of(KEPT))
        finish_run(totals, start, strides_of(KEPT), remaining);
}
