// Nothing to fold. Each team takes REPEAT runs, and neighbouring teams take neighbouring runs.
const Group KEPT = GROUP_0;

void main() {
    uint piece = workgroup_index() * REPEAT * TEAMS, end = min(piece + REPEAT * TEAMS, size_of(KEPT));
    piece += team_index();
    if (TEAMS > 1 && piece >= end)
        return;
    int left = countdown(end - piece);
    ROLLED do {
        uint remaining;
        Offsets at = locate(origin, KEPT, piece, remaining);
        remaining = WHOLE_RUNS != 0 ? KEPT.width : remaining;
        Early run[RUN];
        load_early_run(at, strides_of(KEPT), remaining, run);
        finish_run(run, at, strides_of(KEPT), remaining, WHOLE_RUNS != 0 ? WHOLE_FILL : ANY_FILL);
        piece += TEAMS;
    } while ((left -= int(TEAMS)) > 0);
}
