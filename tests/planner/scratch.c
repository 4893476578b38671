#include "planner/launches/scratch.h"
#include "tests/support/device.h"

Test(scratch, reuses_gaps_and_opens_blocks_at_the_allocation_limit)
{
    struct schedule schedule = {0};
    struct scratch scratch = {&schedule, &schedule.arena, .max_block_bytes = 4096};
    struct step_tensor first, second, third, fourth;
    MUST(scratch_take(&scratch, (struct temporary){TYPE_F32, 512}, &first));
    MUST(scratch_take(&scratch, (struct temporary){TYPE_F32, 256}, &second));
    MUST(scratch_take(&scratch, (struct temporary){TYPE_F32, 512}, &third));
    cr_expect(second.storage == first.storage && second.offset == 512);
    cr_expect(third.storage == first.storage + 1 && third.offset == 0);

    scratch_give_back(&scratch, first);
    MUST(scratch_take(&scratch, (struct temporary){TYPE_F32, 500}, &fourth));
    cr_expect(fourth.storage == first.storage && fourth.offset == 0);
    cr_expect(schedule.scratch_count == 2 && schedule.scratch_bytes[0] == 3072 &&
              schedule.scratch_bytes[1] == 2048);
    cr_expect_eq(scratch_take(&scratch, (struct temporary){TYPE_F32, 1025}, &first),
                 VKE_ERROR_LIMIT);
    schedule_free(&schedule);
}
