// A scatter whose elements are sorted by their cells. Each team walks one tile of them, for one run of the
// other kept axes, and finishes the cells that lie within it. The first cell and the last may go on in
// another tile, so unless it is the only one, it hands their totals over to a further step.
const Group KEPT = GROUP_0;
const Group FOLDED = GROUP_1;
const Group ONTO = GROUP_2;

// A cell, and the number of the element that names it.
RankedI32 sorted_at(uint place) { return NUMBERED(load_, SORTED_CELLS)(offset_in(origin, SORTED_CELLS) + place, 0); }

void hand_over_cell(uint place, int cell) {
    NUMBERED(store_, HANDED_CELLS)(offset_in(origin, HANDED_CELLS) + place, RankedI32(cell, place));
}

void hand_over_totals(uint place, Total totals[RUN], Offsets start, uint remaining) {
    uint at = offset_in(start, HANDED_TOTALS) + place * numbers.y;
    UNROLL for (int index = 0; index < RUN; index++)
        if (place_in_run(index) < remaining)
            NUMBERED(store_, HANDED_TOTALS)(at + place_in_run(index), totals[index]);
}

void main() {
    uint team = workgroup_index() * TEAMS + team_index(), tiles = numbers.x;
    uint tile = team / size_of(KEPT), piece = team - tile * size_of(KEPT), remaining;
    Offsets start = locate(origin, KEPT, piece, remaining);
    uint written = tile < tiles ? remaining : 0, place = min(tile, tiles - 1) * TILE;
    uint last = min(place + TILE, size_of(FOLDED)) - 1;
    RankedI32 element = sorted_at(place);
    int first_cell = element.value, last_cell = sorted_at(last).value;
    if (all(bvec3(tile < tiles, piece == 0, place_in_run(0) == 0))) {
        hand_over_cell(2 * tile, first_cell);
        hand_over_cell(2 * tile + 1, last_cell);
    }

    Total totals[RUN];
    UNROLL for (int index = 0; index < RUN; index++)
        totals[index] = neutral();
    hand_over_totals(2 * tile, totals, start, first_cell == last_cell ? written : 0);
    ROLLED do {
        Early run[RUN];
        load_early_run(locate(start, FOLDED, element.position), strides_of(KEPT), remaining, run);
        UNROLL for (int index = 0; index < RUN; index++)
            totals[index] = accumulate(totals[index], run[index]);
        int cell = element.value;
        element = sorted_at(min(place + 1, last));
        if (any(bvec2(place == last, element.value != cell))) {
            // What is dropped has the cell after the last.
            bool is_handed = all(bvec2(tiles > 1, any(bvec2(cell == first_cell, cell == last_cell))));
            if (is_handed)
                hand_over_totals(2 * tile + uint(cell == last_cell), totals, start, written);
            Late late[RUN];
            Offsets at = locate_clamped(start, ONTO, uint(cell));
            load_late_run(at, strides_of(KEPT), remaining, late);
            finish_loaded_run(totals, late, at, strides_of(KEPT), any(bvec2(is_handed, cell >= size_of(ONTO))) ? 0 : written);
            UNROLL for (int index = 0; index < RUN; index++)
                totals[index] = neutral();
        }
    } while (++place <= last);
}
