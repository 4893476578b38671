// From each lane's share of as many totals as there are lanes, the whole of the lane's own. Each exchange serves
// two totals. The including file defines OWN(), as for fold_row.glsl, and COMBINE.
OWN(Total) OWN(own_whole)(OWN(Total) shares[LANES]) {
    UNROLL for (int bit = 0; bit < findMSB(LANES); bit++) {
        UNROLL for (int pair = 0; pair < LANES >> bit + 1; pair++) {
            OWN(Total) first = shares[2 * pair], second = shares[2 * pair + 1];
            OWN(Total) kept = lane_has_bit[bit] ? second : first, given = lane_has_bit[bit] ? first : second;
            shares[pair] = COMBINE(kept, OWN(decode_total)(from_partner(OWN(encode_total)(given), 1u << bit)));
        }
    }
    return shares[0];
}
