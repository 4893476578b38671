// A short fold for lavapipe with a few results that go together, as in a batch of products of 3 by 3 matrices.
// Each lane has one such block to itself. Its shape and strides are compiled in, so that every element is
// loaded once, from a constant offset, however many results use it.
const Group KEPT = GROUP_0; // led by the axis that the lanes go along

// First the lanes' axis, with an extent of 1, then the folded ones, and then those of the results.
const FixedAxis BLOCK_AXES[] = FIXED_AXES_1;
const Offsets LANE_STRIDES = BLOCK_AXES[0].strides;

Offsets offsets_in_block(uint result, uint term) {
    Offsets at = NO_OFFSETS;
    uint place = result * FOLD_LENGTH + term;
    UNROLL for (int axis = 1; axis < BLOCK_AXES.length(); axis++) {
        at = advance(at, BLOCK_AXES[axis].strides, place % BLOCK_AXES[axis].extent);
        place /= BLOCK_AXES[axis].extent;
    }
    return at;
}

Value0 compute_result(Offsets start, uint result) {
    Total total = neutral();
    UNROLL for (uint term = 0; term < FOLD_LENGTH; term++) {
        Early early[RUN];
        load_early_part(~0u, start, offsets_in_block(result, term), 1, LANE_STRIDES, LANES, early);
        total = accumulate(total, early[0]);
    }
    Late late[RUN];
    load_late_part(~0u, start, offsets_in_block(result, 0), 1, LANE_STRIDES, LANES, late);
    return evaluate(total, late[0]);
}

#if SUBGROUPS
// The lanes' blocks adjoin, and so make RESULTS vectors. LLVM makes shuffles of these broadcasts.
void store_blocks(uint at, Value0 results[RESULTS]) {
    UNROLL for (int vector = 0; vector < RESULTS; vector++) {
        Value0 own;
        UNROLL for (int lane = 0; lane < LANES; lane++) {
            int place = vector * LANES + lane;
            Value0 other = subgroupBroadcast(results[place % RESULTS], place / RESULTS);
            own = lane == 0 || is_lane[lane] ? other : own;
        }
        store_vector(at, vector, own);
    }
}
#elif PAIRS_RESULTS
// The results are neighbours. Of an odd number the first or the last goes alone, so that the pairs are aligned.
void store_block(uint at, Value0 results[RESULTS]) {
    const int ODD = RESULTS % 2;
    bool is_skewed = (at & ODD) != 0;
    if (ODD != 0)
        store(is_skewed ? at : at + RESULTS - 1, is_skewed ? results[0] : results[RESULTS - 1]);
    UNROLL for (int pair = 0; pair < RESULTS / 2; pair++) {
        int first = 2 * pair;
        store_neighbours(at + (at & ODD) + first, is_skewed ? results[first + ODD] : results[first],
                         is_skewed ? results[first + ODD + 1] : results[first + 1]);
    }
}
#else
void store_block(uint at, Value0 results[RESULTS]) {
    UNROLL for (int result = 0; result < RESULTS; result++)
        store(at + offset_in(offsets_in_block(result, 0), 0), results[result]);
}
#endif

void take_part(uint piece) {
    // The last piece is moved back until it is whole, and stores what it repeats only in a straight launch.
    uint remaining;
    Offsets start = locate(origin, KEPT, min(piece, size_of(KEPT) - 1), remaining);
    uint repeated = LANES - min(remaining, LANES);
    start = advance(start, LANE_STRIDES, 0 - repeated);
    // With no store between them, a compiler merges the loads of one element.
    Value0 results[RESULTS];
    UNROLL for (uint result = 0; result < RESULTS; result++)
        results[result] = compute_result(start, result);
#if SUBGROUPS
    store_blocks(offset_in(start, 0), results);
#else
    if (all(bvec2(piece < size_of(KEPT), place_in_run(0) >= repeated)))
        store_block(offset_in(advance(start, LANE_STRIDES, place_in_run(0)), 0), results);
#endif
}

#include "turns.glsl"
