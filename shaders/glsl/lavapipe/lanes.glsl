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

uint team_index() { return 0; }
uint place_in_run(int index) { return uint(index) * LANES + lane_index; }
