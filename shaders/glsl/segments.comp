// A scatter whose elements are sorted by their cells. Each team walks one tile of them, for one run of the
// other kept axes, and finishes the cells that lie within it. The first cell and the last may go on in
// another tile, so unless it is the only one, it hands their totals over to a further step.
const Group KEPT = GROUP_0;
const Group FOLDED = GROUP_1;
const Group ONTO = GROUP_2;

#define Sorted NUMBERED(Value, SORTED_CELLS)
Sorted load_sorted(uint place) { return NUMBERED(load_, SORTED_CELLS)(offset_in(origin, SORTED_CELLS) + place, 0); }

#if STAGES
// Where a GPU's neighbouring threads have different tiles, they fetch those together.
shared Sorted staged[THREADS * (TILE + 1)];
uint first_staged = workgroup_index() * THREADS / size_of(KEPT) * TILE;

void stage_sorted() {
    uint end = min(((workgroup_index() * THREADS + THREADS - 1) / size_of(KEPT) + 1) * TILE, size_of(FOLDED));
    ROLLED for (uint place = gl_LocalInvocationIndex; first_staged + place < end; place += THREADS)
        staged[place + place / TILE] = load_sorted(first_staged + place);
    barrier();
}

Sorted sorted_at(uint place) { return staged[place - first_staged + (place - first_staged) / TILE]; }
#else
void stage_sorted() {}
#define sorted_at load_sorted
#endif

void hand_over_cell(uint place, uint cell) {
    NUMBERED(store_, HANDED_CELLS)(offset_in(origin, HANDED_CELLS) + place, RankedI32(0, cell));
}

void hand_over_totals(uint place, Total totals[RUN], Offsets start, uint remaining) {
    uint at = offset_in(start, HANDED_TOTALS) + place * numbers.y;
    UNROLL for (int index = 0; index < RUN; index++)
        if (place_in_run(index) < remaining)
            NUMBERED(store_, HANDED_TOTALS)(at + place_in_run(index), totals[index]);
}

Offsets start;
uint tile, tiles = numbers.x, remaining, written, first_cell, last_cell;

// What is dropped has the cell after the last.
void end_cell(uint cell, Total totals[RUN]) {
    bool is_handed = all(bvec2(tiles > 1, any(bvec2(cell == first_cell, cell == last_cell))));
    BRANCH if (is_handed) {
        hand_over_totals(2 * tile + uint(cell == last_cell), totals, start, written);
    } else {
        Late late[RUN];
        Offsets at = locate_clamped(start, ONTO, cell);
        load_late_run(at, strides_of(KEPT), remaining, late);
        finish_loaded_run(totals, late, at, strides_of(KEPT), cell < size_of(ONTO) ? written : 0);
    }
}

// Folds DEPTH elements from `first` on. No branch comes between their loads, which so overlap in time.
void fold_block(uint first, uint last, inout Total totals[RUN]) {
    Sorted elements[DEPTH + 1];
    UNROLL for (uint depth = 0; depth <= DEPTH; depth++)
        elements[depth] = sorted_at(min(first + depth, last));
    Total so_far[DEPTH][RUN];
    uint ends = 0; // a bit for each element that is the last of its cell here
    UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
        Early run[RUN];
        uint number = PRESORTED != 0 ? min(first + depth, last) : uint(elements[depth].value);
#if CARRIES
        run[0] = Early(elements[depth]);
#else
        load_early_run(locate(start, FOLDED, number), strides_of(KEPT), remaining, run);
#endif
        bool is_end = any(bvec2(first + depth == last, elements[depth].position != elements[depth + 1].position));
        ends |= uint(is_end) << depth;
        UNROLL for (int index = 0; index < RUN; index++) {
            so_far[depth][index] = accumulate(totals[index], run[index]);
            totals[index] = is_end ? neutral() : so_far[depth][index];
        }
    }
    BRANCH if (ends != 0) ROLLED do {
        Total ended[RUN] = so_far[0];
        uint cell = elements[0].position;
        UNROLL for (int depth = 1; depth < DEPTH; depth++) {
            cell = findLSB(ends) == depth ? elements[depth].position : cell;
            UNROLL for (int index = 0; index < RUN; index++)
                ended[index] = findLSB(ends) == depth ? so_far[depth][index] : ended[index];
        }
        end_cell(cell, ended);
    } while ((ends &= ends - 1) != 0);
}

void main() {
    stage_sorted();
    uint team = workgroup_index() * TEAMS + team_index();
    tile = team / size_of(KEPT);
    uint piece = team - tile * size_of(KEPT), first = min(tile, tiles - 1) * TILE;
    uint last = min(first + TILE, size_of(FOLDED)) - 1;
    start = locate(origin, KEPT, piece, remaining);
    written = tile < tiles ? remaining : 0;
    first_cell = sorted_at(first).position;
    last_cell = sorted_at(last).position;
    if (all(bvec3(tile < tiles, piece == 0, place_in_run(0) == 0))) {
        hand_over_cell(2 * tile, first_cell);
        hand_over_cell(2 * tile + 1, last_cell);
    }

    Total totals[RUN];
    UNROLL for (int index = 0; index < RUN; index++)
        totals[index] = neutral();
    BRANCH if (first_cell == last_cell)
        hand_over_totals(2 * tile, totals, start, written);
    int left = countdown(last + 1 - first);
    ROLLED do {
        fold_block(first, last, totals);
        first += DEPTH;
    } while ((left -= DEPTH) > 0);
}
