// Nothing to fold. Each team takes REPEAT runs, and neighbouring teams take neighbouring runs.
const Group KEPT = GROUP_0;

void main() {
    uint first = workgroup_index() * REPEAT * TEAMS, end = min(first + REPEAT * TEAMS, size_of(KEPT));
    ROLLED for (uint piece = first + team_index(); piece < end; piece += TEAMS) {
        uint remaining;
        Offsets at = locate(origin, KEPT, piece, remaining);
        Early run[RUN];
        load_early_run(at, strides_of(KEPT), remaining, run);
        finish_run(run, at, strides_of(KEPT), remaining);
    }
}
