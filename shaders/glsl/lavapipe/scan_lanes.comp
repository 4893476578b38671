// A scan in which a workgroup, which is one subgroup, owns a row. Its lanes take neighbouring elements, and
// scan each vector of them among themselves.
const Group KEPT = GROUP_0;
const Group FOLDED = GROUP_1;

uint last_lane = LANES - 1 | hidden_zero();

Total total_of_lane(Total total, uint lane) { return decode_total(from_lane(encode_total(total), lane)); }
Total from_earlier(Total total, uint distance) {
    Total earlier = total_of_lane(total, lane_index - distance & LANES - 1);
    return lane_index >= distance ? earlier : neutral();
}

void main() {
    Offsets start = locate(origin, KEPT, workgroup_index());
    Total before = neutral();
    uint piece = 0;
    int left = countdown(size_of(FOLDED));
    ROLLED do {
        uint remaining;
        Offsets at = locate(start, FOLDED, piece++, remaining);
        Early early[RUN];
        load_early_run(at, strides_of(FOLDED), remaining, early);
        // What lies past the row's end comes last, and so reaches no element of it.
        Total totals[RUN], block = neutral();
        UNROLL for (int index = 0; index < RUN; index++) {
            Total total = accumulate(neutral(), early[index]);
            UNROLL for (uint distance = 1; distance < LANES; distance *= 2)
                total = combine(from_earlier(total, distance), total);
            totals[index] = combine(before, combine(block, EXCLUSIVE != 0 ? from_earlier(total, 1) : total));
            block = combine(block, total_of_lane(total, last_lane));
        }
        finish_run(totals, at, strides_of(FOLDED), remaining);
        before = combine(before, block);
    } while (--left > 0);
}
