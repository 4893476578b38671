// The main() of a template that has take_part() for each piece of the KEPT axes. A workgroup takes PARTS_AT_ONCE of
// those, and an invocation's is number OWN_PART among them, which may not exist. With TAKES_TURNS it does so
// numbers.x times. In a straight launch each subgroup takes one.
#ifndef OWN_PART
#define PARTS_AT_ONCE TEAMS
#define OWN_PART team_index()
#endif

void main() {
#if SUBGROUPS
    take_part(part_of_subgroup(size_of(KEPT)));
#elif TAKES_TURNS
    uint turn = workgroup_index() * numbers.x;
    int left = countdown(min(numbers.x, (size_of(KEPT) + (PARTS_AT_ONCE - 1)) / PARTS_AT_ONCE - turn));
    ROLLED do {
        take_part(turn++ * PARTS_AT_ONCE + OWN_PART);
    } while (--left > 0);
#else
    take_part(workgroup_index() * PARTS_AT_ONCE + OWN_PART);
#endif
}
