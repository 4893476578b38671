// One fold over all the rows of rows_together.comp, for fold_row.glsl.

#if IS_CENTRED && PLAIN_MOMENTS
#define COMBINE add_sums
#elif IS_SCALED
// Serves to find the peaks, while there are no sums, and then for sums that have the same peak.
OWN(Total) OWN(join)(OWN(Total) x, OWN(Total) y) {
    raise_peak(x, y);
    return OWN(Total)(x.peak, add(x.sum, y.sum));
}
#define COMBINE OWN(join)
#else
#define COMBINE OWN(combine)
#endif

#include "lavapipe/own_whole.glsl"

#if IS_CENTRED && PLAIN_MOMENTS
OWN(Total) OWN(sum_distances_of_rows)(OWN(Total) own_centre) {
    OWN(Total) shares[LANES];
    UNROLL for (uint row = 0; row < LANES; row++) {
        turn_to_row(row);
        OWN(centre).mean = from_lane(own_centre.mean, row);
        shares[row] = OWN(sum_own_distances)(row_starts[row]);
    }
    return OWN(own_whole)(shares);
}

// A row takes the careful way only where it needs it, so that its result does not depend on its neighbours.
OWN(Total) OWN(fold_rows)(Offsets start, uint rows) {
    OWN(Total) own, own_centre = rough_centre(OWN(sum_distances_of_rows)(OWN(neutral)()), numbers.y);
    bool is_trusted = moments_from_sums(OWN(sum_distances_of_rows)(own_centre), own_centre, own);
    uint doubts = uint(!is_trusted);
    UNROLL for (uint distance = LANES / 2; distance > 0; distance /= 2)
        doubts |= from_partner(doubts, distance);
    if (doubts != 0) {
        uint row = 0;
        int left = countdown(rows);
        ROLLED do {
            turn_to_row(row);
            OWN(Total) share = OWN(fold_share)(advance(start, strides_of(KEPT), row));
            OWN(Total) careful = OWN(share_total)(true, OWN(combine_in_subgroup)(share, LANES));
            own = all(bvec2(!is_trusted, lane_index == row++)) ? careful : own;
        } while (--left > 0);
    }
    turn_to_own_rows();
    return own;
}
#elif IS_SCALED
// All peaks are found first, so that each element takes one exponential and nothing else.
OWN(Total) OWN(fold_rows)(Offsets start, uint rows) {
    OWN(Total) terms[LANES][RUN], shares[LANES];
    UNROLL for (uint row = 0; row < LANES; row++) {
        turn_to_row(row);
        OWN(Early) run[RUN];
        int present = OWN(load_in_block)(row_starts[row], 0, 0, TAIL_FILL, run);
        shares[row] = OWN(neutral)();
        UNROLL for (int index = 0; index < RUN; index++) {
            terms[row][index] = term_if(exists_in_run(index, TAIL_FILL, present), OWN(term_of)(run[index]));
            raise_peak(shares[row], terms[row][index]);
        }
    }
    turn_to_own_rows();
    OWN(Total) own = OWN(own_whole)(shares);
    UNROLL for (uint row = 0; row < LANES; row++) {
        shares[row].peak = from_lane(own.peak, row);
        UNROLL for (int index = 0; index < RUN; index++)
            add_below_peak(shares[row], terms[row][index]);
    }
    return close_block(OWN(Total)(own.peak, OWN(own_whole)(shares).sum));
}
#else
OWN(Total) OWN(fold_rows)(Offsets start, uint rows) {
    OWN(Total) shares[LANES];
    UNROLL for (uint row = 0; row < LANES; row++) {
        turn_to_row(row);
        shares[row] = OWN(fold_share)(row_starts[row]);
    }
    turn_to_own_rows();
    return OWN(own_whole)(shares);
}
#endif

#undef COMBINE
