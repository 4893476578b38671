// The moments of a row of numbers.y elements in two plain passes, for fold_row.glsl. The second finds the
// row in the cache, and the two take far fewer instructions than one that is safe from overflow.

OWN(Total) OWN(centre);

OWN(Total) OWN(add_distances)(OWN(Total) sums, Offsets start, uint first, Fill fill, bool is_first) {
    OWN(Total) blocks[CHAINS];
    UNROLL for (int chain = 0; chain < CHAINS; chain++)
        blocks[chain] = OWN(neutral)();
    UNROLL for (uint depth = 0; depth < DEPTH; depth++) {
        OWN(Early) run[RUN];
        int present = OWN(load_in_block)(start, first, depth, fill, run);
        UNROLL for (int index = 0; index < RUN; index++)
            if (index < fill.used)
                add_distance(blocks[index % CHAINS], OWN(term_of)(run[index]), OWN(centre), exists_in_run(index, fill, present));
    }
    UNROLL for (int chain = CHAINS - 1; chain > 0; chain--)
        blocks[(chain - 1) / 2] = add_sums(blocks[(chain - 1) / 2], blocks[chain]);
    return is_first ? blocks[0] : add_sums(sums, blocks[0]);
}

#define WALK OWN(sum_own_distances)
#define ADD_BLOCK OWN(add_distances)
#define COMBINE add_sums
#include "walk_row.glsl"

// The same in all lanes.
OWN(Total) OWN(sum_distances)(Offsets start) {
    OWN(Total) sums = OWN(sum_own_distances)(start);
    UNROLL for (uint distance = LANES / 2; distance > 0; distance /= 2)
        sums = add_sums(sums, OWN(decode_total)(from_partner(OWN(encode_total)(sums), distance)));
    return sums;
}

// Returns false where they cannot be trusted.
bool OWN(take_plain_moments)(Offsets start, out OWN(Total) total) {
    OWN(centre) = OWN(neutral)();
    OWN(centre) = rough_centre(OWN(sum_distances)(start), numbers.y);
    return moments_from_sums(OWN(sum_distances)(start), OWN(centre), total);
}
