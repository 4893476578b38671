// A fold in which a workgroup owns ROWS rows. A row's teams take turns at the runs of the folded axes,
// DEPTH runs to a block as in reduce_columns.comp, and then combine what they found. Inner folds go
// over the row before that, and with BROADCASTS a last pass writes each of its elements. All but the
// first pass find the row in the cache.
#include "row_folds.glsl"

#if BROADCASTS
// An invocation writes only what it has read itself, so the output may be one of the inputs.
void broadcast_over_block(Settled total, Offsets start, uint first, Fill fill) {
    Settled totals[RUN];
    UNROLL for (int index = 0; index < RUN; index++)
        totals[index] = total;
    // A compiler may not move a load past a store, so a block's loads all come first.
    Offsets at[DEPTH];
    uint remaining[DEPTH];
    Late late[DEPTH][RUN];
    UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
        uint piece = first + depth * ROW_TEAMS + row_team();
        bool exists = WHOLE_BLOCKS != 0 || piece < size_of(FOLDED);
        at[depth] = locate(start, FOLDED, exists ? piece : size_of(FOLDED) - 1, remaining[depth]);
        remaining[depth] -= PAIRS_ODD_ROWS;
        load_late_run(at[depth], strides_of(FOLDED), remaining[depth], late[depth]);
        remaining[depth] = fill.whole == RUN ? FOLDED.width : exists ? remaining[depth] : 0;
    }
    UNROLL for (uint depth = 0; depth < DEPTH; depth++)
        finish_loaded_run(totals, late[depth], at[depth], strides_of(FOLDED), remaining[depth], fill);
}

#if LANES > 1 && WHOLE_BLOCKS
// A CPU does best where a few loads and a few stores alternate, so a whole run goes in parts.
void broadcast_over_block(Settled total, Offsets start, uint first) {
    Settled totals[RUN];
    UNROLL for (int index = 0; index < RUN; index++)
        totals[index] = total;
    Offsets at = locate(start, FOLDED, first);
    UNROLL for (int vector = 0; vector < RUN; vector += VECTORS_IN_TURN) {
        finish_run(totals, advance(at, strides_of(FOLDED), vector * LANES), strides_of(FOLDED), FOLDED.width,
                   Fill(VECTORS_IN_TURN, VECTORS_IN_TURN));
    }
}
#else
void broadcast_over_block(Settled total, Offsets start, uint first) { broadcast_over_block(total, start, first, BLOCK_FILL); }
#endif

void broadcast_over_row(Settled total, Offsets start) {
#if PAIRS_ODD_ROWS
    uint skew = offset_in(start, 0) % 2;
    Offsets lone = advance(start, strides_of(FOLDED), (1 - skew) * (axes[FOLDED.lead].extent - 1));
    Value0 result = evaluate(total, load_late(lone));
    if (lane_index == 0)
        store(offset_in(lone, 0), result);
    start = advance(start, strides_of(FOLDED), skew);
#endif
    uint first = 0, end = size_of(FOLDED) - uint(TAIL > 0);
#if TRIPS == 1
    broadcast_over_block(total, start, 0);
#elif SUBGROUPS
    UNROLL for (uint block = 0; block < WRITTEN_BLOCKS; block++)
        broadcast_over_block(total, start, block);
#elif TRIPS > 1
    int left = countdown(end);
    ROLLED do {
        broadcast_over_block(total, start, first);
        first += DEPTH * ROW_TEAMS;
    } while ((left -= int(DEPTH * ROW_TEAMS)) > 0);
#endif
#if TAIL > 0
    broadcast_over_block(total, start, TRIPS < MANY_TRIPS ? TRIPS : end, TAIL_FILL);
#endif
}
#endif

void take_part(uint row) {
    bool has_row = ROWS == 1 || row < size_of(KEPT);
    Offsets start = locate(origin, KEPT, has_row ? row : size_of(KEPT) - 1);
#if INNER_FOLDS > 0
    inner_0 = settle_0(fold_row_for_all_0(start), load_late_0(start));
#endif
#if INNER_FOLDS > 1
    inner_1 = settle_1(fold_row_for_all_1(start), load_late_1(start));
#endif
#if BROADCASTS
    Settled total = settle(fold_row_for_all(start), load_late(start));
    if (has_row)
        broadcast_over_row(total, start);
#else
    Total total;
    if (fold_row(start, total) && has_row)
        finish(total, start);
#endif
}

#define PARTS_AT_ONCE ROWS
#define OWN_PART own_row()
#include "turns.glsl"
