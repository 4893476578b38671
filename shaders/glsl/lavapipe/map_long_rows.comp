// A map for lavapipe along rows in which each tensor's elements are neighbours, or stay the same. A piece has
// several runs, so that a trip of the loop hardly counts, and leaves out those that overhang. A straight launch
// moves them back instead, until they end where the row does.
//
// A store takes STORED_TOGETHER elements that are aligned. Where rows differ in that, the runs go from the
// first such place to the last, and a row's first piece also writes the few elements at both ends.
const Group KEPT = GROUP_0;

void finish_few(Offsets at, uint count) {
    Early run[RUN];
    load_early_run(at, strides_of(KEPT), count, run);
    Value0 result = evaluate(run[0], load_late(at));
    if (lane_index < count)
        store(offset_in(at, 0) + lane_index, result);
}

void take_part(uint piece) {
    uint remaining;
    Offsets at = locate(origin, KEPT, piece, remaining);
#if STORED_TOGETHER > 1
    // A last piece that is shorter than the head leaves less than nothing, which moves its runs further back.
    uint head = -offset_in(at, 0) % STORED_TOGETHER;
    head = SUBGROUPS != 0 ? head : min(head, remaining);
    uint tail = (remaining - head) % STORED_TOGETHER;
    if (remaining == axes[KEPT.lead].extent) {
        finish_few(at, head);
        finish_few(advance(at, strides_of(KEPT), remaining - tail), tail);
    }
    at = advance(at, strides_of(KEPT), head);
    remaining -= head + tail;
#endif
    UNROLL for (uint first = 0; first < KEPT.width; first += RUN * LANES) {
#if SUBGROUPS && !WHOLE_PIECES
        Offsets moved = advance(at, strides_of(KEPT), min(int(first), int(remaining) - RUN * LANES));
        Early run[RUN];
        load_early_run(moved, strides_of(KEPT), RUN * LANES, run);
        finish_run(run, moved, strides_of(KEPT), RUN * LANES, WHOLE_FILL);
#else
        if (WHOLE_PIECES != 0 || first < remaining) {
            Early run[RUN];
            load_early_part(~0u, at, NO_OFFSETS, first, strides_of(KEPT), remaining, run);
            finish_run(run, advance(at, strides_of(KEPT), first), strides_of(KEPT), remaining - first, WHOLE_RUNS != 0 ? WHOLE_FILL : ANY_FILL);
        }
#endif
    }
}

#include "turns.glsl"
