#include "runtime/hazards.h"

#include <criterion/criterion.h>

static bool add(struct hazards *hazards, uint64_t start, uint64_t end, bool is_write)
{
    return hazards_add(hazards, &(struct access){start, end, is_write}, 1);
}

Test(hazards, a_write_is_ordered_against_any_overlapping_access)
{
    for (int writes = 1; writes < 4; writes++) {
        struct hazards hazards = {0};
        cr_expect_not(add(&hazards, 100, 200, writes & 1));
        cr_expect(add(&hazards, 199, 300, writes & 2));
    }
}

Test(hazards, reads_and_disjoint_writes_need_no_barrier)
{
    struct hazards hazards = {0};
    cr_expect_not(add(&hazards, 100, 200, false));
    cr_expect_not(add(&hazards, 100, 200, false));
    cr_expect_not(add(&hazards, 200, 300, true));
    cr_expect_not(add(&hazards, 0, 100, true));
}

Test(hazards, a_barrier_covers_what_came_before_it_only)
{
    struct hazards hazards = {0};
    add(&hazards, 0, 10, true);
    add(&hazards, 10, 20, true);
    cr_expect(add(&hazards, 0, 10, false));
    cr_expect_not(add(&hazards, 10, 20, false));
    cr_expect(add(&hazards, 0, 10, true));
}

Test(hazards, an_old_write_is_not_forgotten_when_the_list_fills)
{
    struct hazards hazards = {0};
    bool had_barrier = add(&hazards, 0, 10, true);
    for (uint64_t start = 100; start < 100 + 3 * HAZARDS_MAX_ACCESSES; start++)
        had_barrier |= add(&hazards, start, start + 1, true);
    cr_expect(had_barrier || add(&hazards, 0, 10, false));
}
