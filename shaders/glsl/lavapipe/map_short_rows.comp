// A map for lavapipe whose result has rows of COLUMNS elements, one straight after another. A piece is so many
// rows that they fill VECTORS vectors, which therefore run on from one row into the next. An input whose rows
// do not adjoin is read through rows_in_lanes.glsl.
const Group KEPT = GROUP_0; // led by the rows
const Group ALONG_ROW = GROUP_1;
const bool ARE_WHOLE = WHOLE_RUNS != 0 || SUBGROUPS != 0;

// A store takes STORED_TOGETHER elements, so the end of a line may leave a few.
void finish_line(Offsets at, uint elements) {
    uint place = elements - elements % STORED_TOGETHER + lane_index, own = min(place, elements - 1);
    at = advance(advance(at, strides_of(KEPT), own / COLUMNS), strides_of(ALONG_ROW), own % COLUMNS);
    Value0 result = evaluate(load_early(at), load_late(at));
    if (place < elements)
        store(offset_in(at, 0), result);
}

void take_part(uint piece) {
    uint rows;
    Offsets at = locate_piece(origin, KEPT, piece, WHOLE_RUNS != 0, rows);
    uint elements = rows * COLUMNS, stored = elements - elements % STORED_TOGETHER;
    UNROLL for (int vector = 0; vector < VECTORS; vector += RUN) {
        uint first = vector * LANES;
        int used = min(VECTORS - vector, RUN);
        Early run[RUN];
        load_early_part(~0u, at, NO_OFFSETS, first, strides_of(KEPT), rows, run);
        finish_run(run, advance(at, strides_of(ALONG_ROW), first), strides_of(ALONG_ROW), stored - first, Fill(ARE_WHOLE ? used : 0, used));
    }
#if STORED_TOGETHER > 1
    if (stored < elements)
        finish_line(at, elements);
#endif
}

#include "turns.glsl"
