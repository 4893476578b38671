// A team that is a whole subgroup, whose lanes take turns at the elements of a run.
const uint TEAMS = 1;

// These too are found up front: lavapipe sees that they are constants only outside any loop.
uint lane_index = gl_SubgroupInvocationID;
bool[LANES] find_lanes() {
    bool is_lane[LANES];
    UNROLL for (int lane = 0; lane < LANES; lane++)
        is_lane[lane] = lane_index == lane;
    return is_lane;
}
bool is_lane[LANES] = find_lanes();
const int LANE_BITS = 7;
bool[LANE_BITS] find_lane_bits() {
    bool has_bit[LANE_BITS];
    UNROLL for (int bit = 0; bit < LANE_BITS; bit++)
        has_bit[bit] = (lane_index >> bit & 1) != 0;
    return has_bit;
}
bool lane_has_bit[LANE_BITS] = find_lane_bits();
bool is_in_upper_half = lane_index >= LANES / 2;
// The zero keeps LLVM from taking a vector's load apart for the few elements that are used.
uint even_lane = 2 * lane_index % LANES | hidden_zero();

const int MOST_VECTORS = max(RUN, 32);
uint[MOST_VECTORS] find_places() {
    uint places[MOST_VECTORS];
    UNROLL for (int index = 0; index < MOST_VECTORS; index++)
        places[index] = index * LANES + lane_index;
    return places;
}
uint lane_places[MOST_VECTORS] = find_places();

uint team_index() { return 0; }
// `index` is a constant once loops are unrolled.
uint place_in_run(int index) { return lane_places[index]; }

// For a loop to count what is left, beside its position. lavapipe keeps every variable in a vector, and
// a trip takes some 60 cycles if its end depends on one that it knows to be the same in all lanes. A
// count may have the zero or-ed in already, and Mesa would see through a second or.
int countdown(uint count) { return int(count + (lane_index & hidden_zero())); }
