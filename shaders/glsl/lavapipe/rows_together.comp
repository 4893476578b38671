// A fold of short rows for lavapipe, as many at a time as there are lanes. The lanes share each row as in
// reduce_rows.comp, but then each takes the total of one. So the exchanges, the finish and its store are
// one vector for all those rows, where a CPU would wait for each row's in turn.
//
// A row is one run, of numbers.y elements. The finishes' tensors go along the kept axes instead, and of
// their runs only the first vector is used. A broadcast writes WRITTEN vectors of each row.
#define ROW_PER_LANE
#define ROWS 1
#define DEPTH 1
#define CHAINS 1
#define ONE_SUBGROUP 1
#define SHUFFLES 1

// Where each row starts. Those that overhang repeat the last, and are not written.
Offsets row_starts[LANES];

// What the inner folds came to for the lane's own row.
#if INNER_FOLDS > 0
Settled_0 own_inner_0;
#endif
#if INNER_FOLDS > 1
Settled_1 own_inner_1;
#endif

// Has all lanes work on one row.
void turn_to_row(uint row) {
#if INNER_FOLDS > 0
    inner_0 = decode_settled_0(from_lane(encode_settled_0(own_inner_0), row));
#endif
#if INNER_FOLDS > 1
    inner_1 = decode_settled_1(from_lane(encode_settled_1(own_inner_1), row));
#endif
}

void turn_to_own_rows() {
#if INNER_FOLDS > 0
    inner_0 = own_inner_0;
#endif
#if INNER_FOLDS > 1
    inner_1 = own_inner_1;
#endif
}

#include "row_folds.glsl"
#include "lavapipe/settle.glsl"

#if BROADCASTS
// With PAIRS_ODD_ROWS a row is written from its first or its second element on, whichever is aligned. Each
// lane writes the one that its own row leaves.
uint skew_of(Offsets start) { return PAIRS_ODD_ROWS * offset_in(start, 0) % 2; }

void write_lone_elements(Settled own, Offsets start, uint rows) {
    Offsets at = advance(start, strides_of(KEPT), min(lane_index, rows - 1));
    at = advance(at, strides_of(FOLDED), (1 - skew_of(at)) * (numbers.y - 1));
    Value0 result = evaluate(own, load_late(at));
    if (lane_index < rows)
        store(offset_in(at, 0), result);
}

const int VIEWED = VIEW_UNIT != 0 ? WHOLE_OF_TAIL : 0; // of a row's vectors

// The stores of one row may pair with those of the next.
void broadcast_over_rows(Settled own, Offsets start, uint rows) {
    if (PAIRS_ODD_ROWS != 0)
        write_lone_elements(own, start, rows);
    uint length = numbers.y - PAIRS_ODD_ROWS;
    Stored waiting;
    UNROLL for (int row = 0; row < LANES; row++) {
        turn_to_row(row);
        Settled total = decode_settled(from_lane(encode_settled(own), row));
        Offsets at = advance(row_starts[row], strides_of(FOLDED), skew_of(row_starts[row]));
        Late late[RUN];
        load_late_run(at, strides_of(FOLDED), length, late);
#if VIEW_UNIT
        BRANCH if (SUBGROUPS != 0 || row < (rows | hidden_zero())) {
            UNROLL for (int index = 0; index < VIEWED; index++)
                store_vector(offset_in(at, 0), index, evaluate(total, late[index]));
        }
#endif
        UNROLL for (int index = VIEWED; index < WRITTEN; index++) {
            Stored next = stored_in_run(evaluate(total, late[index]), offset_in(at, 0), offset_in(strides_of(FOLDED), 0), length, index);
            next.room = row >= rows ? 0 : index < WHOLE_OF_TAIL ? LANES : next.room;
            store_in_turn(waiting, next, row * (WRITTEN - VIEWED) + index - VIEWED, LANES * (WRITTEN - VIEWED));
        }
    }
}
#endif

void take_part(uint piece) {
    uint rows;
    Offsets start = locate_piece(origin, KEPT, piece, WHOLE_RUNS != 0, rows);
    UNROLL for (uint row = 0; row < LANES; row++)
        row_starts[row] = advance(start, strides_of(KEPT), min(row, rows - 1));
#if INNER_FOLDS > 0
    Late_0 late_0[RUN];
    load_late_run_0(start, strides_of(KEPT), rows, late_0);
    own_inner_0 = settle_0(fold_rows_0(start, rows), late_0[0]);
#endif
#if INNER_FOLDS > 1
    Late_1 late_1[RUN];
    load_late_run_1(start, strides_of(KEPT), rows, late_1);
    own_inner_1 = settle_1(fold_rows_1(start, rows), late_1[0]);
#endif
    Total totals[RUN];
    totals[0] = fold_rows(start, rows);
#if BROADCASTS
    Late late[RUN];
    load_late_run(start, strides_of(KEPT), rows, late);
    broadcast_over_rows(settle(totals[0], late[0]), start, rows);
#else
    ONCE_SETTLED(LANES * RUN, settle_run(totals, 1))
        finish_run(totals, start, strides_of(KEPT), rows, Fill(WHOLE_RUNS, 1));
#endif
}

#include "turns.glsl"
