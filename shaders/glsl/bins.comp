// Folds each element into the total of its cell, where that lies in tensor 0. Each position along the kept axes has
// totals of its own, and goes through its elements in order, so no two invocations meet and the bits are always the same.
const Group KEPT = GROUP_0;
const Group FOLDED = GROUP_1;
const Group ONTO = GROUP_2;

// By address, as a texel would not show what this shader has written.
Total load_bin(uint at) { return decode_total(to_stored(NUMBERED(Memory_, TOTAL_BITS)(ADDRESS_OF(0)).elements[at])); }

void fold_element(Offsets at, uint remaining, bool is_present) {
    Early run[RUN];
    int cells[RUN];
    load_early_run(at, strides_of(KEPT), remaining, run);
    NUMBERED(load_run_, CELLS)(offset_in(at, CELLS), 0, offset_in(strides_of(KEPT), CELLS), remaining, cells);
    UNROLL for (int index = 0; index < RUN; index++) {
        Offsets own = advance(at, strides_of(KEPT), min(place_in_run(index), remaining - 1));
        uint bin = offset_in(locate_clamped(own, ONTO, uint(cells[index])), 0);
        Total total = accumulate(load_bin(bin), run[index]);
        // If this shared the load's address, Mesa 22 would take that from a vector on the stack.
        if (all(bvec2(is_present, place_in_run(index) < remaining)))
            store(bin + hidden_zero(), total);
    }
}

void main() {
    uint team = workgroup_index() * TEAMS + team_index(), remaining, first = 0;
    Offsets start = locate(origin, KEPT, min(team, size_of(KEPT) - 1), remaining);
    int left = countdown(size_of(FOLDED));
    ROLLED do {
        UNROLL for (int depth = 0; depth < DEPTH; depth++)
            fold_element(locate_clamped(start, FOLDED, first + depth), remaining, all(bvec2(team < size_of(KEPT), depth < left)));
        first += DEPTH;
    } while ((left -= DEPTH) > 0);
}
