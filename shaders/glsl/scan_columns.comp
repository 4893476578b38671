// A scan in which each team owns one run of rows and walks along them. As in reduce_columns.comp, elements
// are folded in blocks of BLOCK, of which DEPTH are unrolled.
const Group KEPT = GROUP_0;
const Group FOLDED = GROUP_1;

void main() {
    uint piece = workgroup_index() * TEAMS + team_index();
    uint remaining;
    Offsets start = locate(origin, KEPT, min(piece, size_of(KEPT) - 1), remaining);
    uint written = piece < size_of(KEPT) ? remaining : 0;

    Total before[RUN];
    UNROLL for (int index = 0; index < RUN; index++)
        before[index] = neutral();

    uint first = 0;
    ROLLED do {
        Total block[RUN];
        UNROLL for (int index = 0; index < RUN; index++)
            block[index] = neutral();
        uint end = min(first + BLOCK, size_of(FOLDED));
        ROLLED do {
            // A compiler may not move a load past a store, so the loads all come first.
            Offsets at[DEPTH];
            Early early[DEPTH][RUN];
            Late late[DEPTH][RUN];
            UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
                at[depth] = advance(start, strides_of(FOLDED), min(first + depth, end - 1));
                load_early_run(at[depth], strides_of(KEPT), remaining, early[depth]);
                load_late_run(at[depth], strides_of(KEPT), remaining, late[depth]);
            }
            UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
                Total totals[RUN];
                UNROLL for (int index = 0; index < RUN; index++) {
                    Total next = accumulate(block[index], early[depth][index]);
                    totals[index] = combine(before[index], EXCLUSIVE != 0 ? block[index] : next);
                    block[index] = next;
                }
                finish_loaded_run(totals, late[depth], at[depth], strides_of(KEPT), first + depth < end ? written : 0);
            }
            first += DEPTH;
        } while (DEPTH < BLOCK && first < end);
        UNROLL for (int index = 0; index < RUN; index++)
            before[index] = combine(before[index], block[index]);
    } while (first < size_of(FOLDED));
}
