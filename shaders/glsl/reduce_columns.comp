// A fold in which each team owns one run of outputs and walks all that is folded into them.
// Elements are folded in blocks of BLOCK, which keeps the rounding error of long sums small,
// and DEPTH of them are unrolled.
const Group KEPT = GROUP_0;
const Group FOLDED = GROUP_1;

#if STARTS_MOMENTS && DEPTH > 1
#define TERMS DEPTH
#include "moments_blocks.glsl"

void fold_depths(Offsets start, uint remaining, uint first, uint end, inout Total block[RUN]) {
    Total terms[RUN][DEPTH];
    bool is_present[DEPTH];
    UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
        is_present[depth] = depth == 0 || first + depth < end;
        Early run[RUN];
        load_early_run(locate(start, FOLDED, is_present[depth] ? first + depth : first), strides_of(KEPT), remaining, run);
        UNROLL for (int index = 0; index < RUN; index++)
            terms[index][depth] = term_of(run[index]);
    }
    UNROLL for (int index = 0; index < RUN; index++)
        block[index] = combine(block[index], moments_of(terms[index], is_present));
}
#else
void fold_depths(Offsets start, uint remaining, uint first, uint end, inout Total block[RUN]) {
    UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
        bool is_present = depth == 0 || first + depth < end;
        Early run[RUN];
        load_early_run(locate(start, FOLDED, is_present ? first + depth : first), strides_of(KEPT), remaining, run);
        UNROLL for (int index = 0; index < RUN; index++)
            block[index] = accumulate_if(is_present, block[index], run[index]);
    }
}
#endif

void main() {
    uint piece = workgroup_index() * TEAMS + team_index();
    uint remaining;
    Offsets start = locate(origin, KEPT, min(piece, size_of(KEPT) - 1), remaining);

    Total totals[RUN];
    UNROLL for (int index = 0; index < RUN; index++)
        totals[index] = neutral();

    uint first = 0;
    ROLLED do {
        Total block[RUN];
        UNROLL for (int index = 0; index < RUN; index++)
            block[index] = neutral();
        uint end = min(first + BLOCK, size_of(FOLDED));
        ROLLED do {
            fold_depths(start, remaining, first, end, block);
            first += DEPTH;
        } while (DEPTH < BLOCK && first < end);
        UNROLL for (int index = 0; index < RUN; index++)
            totals[index] = combine(totals[index], block[index]);
    } while (first < size_of(FOLDED));

    if (piece < size_of(KEPT))
        finish_run(totals, start, strides_of(KEPT), remaining);
}
