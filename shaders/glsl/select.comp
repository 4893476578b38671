// A sort in which each invocation walks one row, and keeps the first PLACES of its elements in order, in
// registers. Once those are good ones, few others get past the comparison with the last.
const Group KEPT = GROUP_0;
const Group FOLDED = GROUP_1;
const Group ONTO = GROUP_2;

Total kept[PLACES];

// It goes behind its equals, which keeps the sort stable.
void insert(Total element) {
    bool passes = goes_before(element, kept[PLACES - 1]);
    UNROLL for (int place = PLACES - 1; place > 0; place--) {
        bool passes_next = goes_before(element, kept[place - 1]);
        kept[place] = either_of(passes_next, either_of(passes, kept[place], element), kept[place - 1]);
        passes = passes_next;
    }
    kept[0] = either_of(passes, kept[0], element);
}

void main() {
    uint piece = workgroup_index() * TEAMS + team_index();
    uint remaining;
    Offsets start = locate(origin, KEPT, min(piece, size_of(KEPT) - 1), remaining);
    UNROLL for (int place = 0; place < PLACES; place++)
        kept[place] = neutral();

    uint first = 0;
    int left = countdown(size_of(FOLDED));
    ROLLED do {
        Total block[DEPTH];
        uint waiting = 0; // a bit for each of those that is to be inserted
        UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
            Early run[RUN];
            load_early_run(locate_clamped(start, FOLDED, first + depth), strides_of(KEPT), remaining, run);
            block[depth] = term_of(run[0]);
            waiting |= uint(goes_before(block[depth], kept[PLACES - 1])) << depth;
        }
        waiting &= (1u << min(size_of(FOLDED) - first, DEPTH)) - 1;
        BRANCH if (waiting != 0) ROLLED do {
            Total element = block[0];
            UNROLL for (int depth = 1; depth < DEPTH; depth++)
                element = either_of(findLSB(waiting) == depth, element, block[depth]);
            insert(element);
        } while ((waiting &= waiting - 1) != 0);
        first += DEPTH;
    } while ((left -= DEPTH) > 0);

    uint place = 0;
    ROLLED do {
        Total totals[RUN] = {kept[0]};
        Late late[RUN];
        Offsets at = locate(start, ONTO, place);
        load_late_run(at, strides_of(KEPT), remaining, late);
        finish_loaded_run(totals, late, at, strides_of(KEPT), piece < size_of(KEPT) ? remaining : 0);
        UNROLL for (int next = 1; next < PLACES; next++)
            kept[next - 1] = kept[next];
    } while (++place < size_of(ONTO));
}
