// What moments_of_row.glsl does for a row, for the columns of reduce_columns.comp.

Total centres[RUN];

void add_distances(Offsets start, uint remaining, uint first, uint end, inout Total block[RUN]) {
    UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
        Early run[RUN];
        bool is_present = load_depth(start, remaining, first, depth, end, run);
        UNROLL for (int index = 0; index < RUN; index++)
            add_distance(block[index], term_of(run[index]), centres[index], is_present);
    }
}

#define WALK sum_distances
#define ADD_DEPTHS add_distances
#define COMBINE add_sums
#include "walk_columns.glsl"

// Returns false in all lanes if any column's cannot be trusted, as the lanes load together.
bool take_plain_moments(Offsets start, uint remaining, out Total totals[RUN]) {
    Total sums[RUN];
    UNROLL for (int index = 0; index < RUN; index++)
        centres[index] = neutral();
    sum_distances(start, remaining, sums);
    UNROLL for (int index = 0; index < RUN; index++)
        centres[index] = rough_centre(sums[index], size_of(FOLDED));
    sum_distances(start, remaining, sums);

    uint doubts = 0;
    UNROLL for (int index = 0; index < RUN; index++)
        doubts |= uint(!moments_from_sums(sums[index], centres[index], totals[index])) & uint(place_in_run(index) < remaining);
    UNROLL for (uint distance = LANES / 2; distance > 0; distance /= 2)
        doubts |= subgroupShuffleXor(doubts, distance);
    return doubts == 0;
}
