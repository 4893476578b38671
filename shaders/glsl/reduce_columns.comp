// A fold in which each team owns one run of outputs and walks all that is folded into them.
// Elements are folded in blocks of BLOCK, which keeps the rounding error of long sums small,
// and DEPTH of them are unrolled.
const Group KEPT = GROUP_0;
const Group FOLDED = GROUP_1;

// Loads element `depth` of those from `first` on, and returns whether that comes before `end`.
bool load_depth(Offsets start, uint remaining, uint first, uint depth, uint end, out Early run[RUN]) {
    bool is_present = WHOLE_DEPTHS != 0 || depth == 0 || first + depth < end;
    load_early_run(locate(start, FOLDED, is_present ? first + depth : first), strides_in_trip(KEPT, first, PLAIN_MOMENTS != 0), remaining, run);
    return is_present;
}

#if STARTS_MOMENTS && DEPTH > 1
#define TERMS DEPTH
#include "moments_blocks.glsl"

void fold_depths(Offsets start, uint remaining, uint first, uint end, inout Total block[RUN]) {
    Total terms[RUN][DEPTH];
    bool is_present[DEPTH];
    UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
        Early run[RUN];
        is_present[depth] = load_depth(start, remaining, first, depth, end, run);
        UNROLL for (int index = 0; index < RUN; index++)
            terms[index][depth] = term_of(run[index]);
    }
    UNROLL for (int index = 0; index < RUN; index++)
        block[index] = combine(block[index], moments_of(terms[index], is_present));
}
#elif SUMS_EXPONENTIALS && DEPTH > 2
// The peak is found first, so that each element takes one exponential and nothing else.
void fold_depths(Offsets start, uint remaining, uint first, uint end, inout Total block[RUN]) {
    Total terms[RUN][DEPTH];
    UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
        Early run[RUN];
        bool is_present = load_depth(start, remaining, first, depth, end, run);
        UNROLL for (int index = 0; index < RUN; index++)
            terms[index][depth] = is_present ? term_of(run[index]) : neutral();
    }
    UNROLL for (int index = 0; index < RUN; index++) {
        Total whole = Total(block[index].peak, 0);
        UNROLL for (uint depth = 0; depth < DEPTH; depth++)
            raise_peak(whole, terms[index][depth]);
        UNROLL for (uint depth = 0; depth < DEPTH; depth++)
            add_below_peak(whole, terms[index][depth]);
        block[index] = close_block(whole, block[index]);
    }
}
#else
// A CPU's registers hold only part of a long run's totals, so each part goes through all depths before the next. What it
// does not use of a run is not loaded.
const int TOTALS_AT_ONCE = LANES > 1 && RUN % 8 == 0 ? 8 : RUN;

void fold_depths(Offsets start, uint remaining, uint first, uint end, inout Total block[RUN]) {
    UNROLL for (int part = 0; part < RUN; part += TOTALS_AT_ONCE) {
        UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
            Early run[RUN];
            bool is_present = load_depth(start, remaining, first, depth, end, run);
            UNROLL for (int index = 0; index < TOTALS_AT_ONCE; index++)
                block[part + index] = accumulate_if(is_present, block[part + index], run[part + index]);
        }
    }
}
#endif

#define WALK fold_columns
#define ADD_DEPTHS fold_depths
#define COMBINE combine
#include "walk_columns.glsl"

#if PLAIN_MOMENTS
#include "lavapipe/moments_of_columns.glsl"
#endif
#if ONE_BLOCK
#include "lavapipe/settle.glsl"
#endif

void take_part(uint piece) {
    uint remaining;
#if SUBGROUPS
    Offsets start = locate_piece(origin, KEPT, piece, WHOLE_RUNS != 0, remaining);
#else
    Offsets start = locate(origin, KEPT, min(piece, size_of(KEPT) - 1), remaining);
    remaining = WHOLE_RUNS != 0 ? KEPT.width : remaining;
#endif
    Total totals[RUN];
#if PLAIN_MOMENTS
    if (!take_plain_moments(start, remaining, totals))
#endif
        fold_columns(start, remaining, totals);
#if ONE_BLOCK
    ONCE_SETTLED(DEPTH * RUN, settle_run(totals, RUN))
#endif
    if (SUBGROUPS != 0 || piece < size_of(KEPT))
        finish_run(totals, start, strides_of(KEPT), remaining, WHOLE_RUNS != 0 || SUBGROUPS != 0 ? WHOLE_FILL : ANY_FILL);
}

#include "turns.glsl"
