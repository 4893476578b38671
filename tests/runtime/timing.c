#include "runtime/queue.h"
#include "tests/support/tensors.h"

#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

Test(timing, each_total_gets_its_own_dispatches_and_no_more_than_the_time_that_passed)
{
    struct device *runtime = test_device()->runtime;
    vke_tensor *tensor = NULL;
    MUST(vke_tensor_create(test_device(), VKE_F32, 1, (int64_t[]){1 << 20}, &tensor));
    double totals[3] = {0}, start = now();
    for (int total = 0; total < 3; total++) {
        MUST(queue_start_timing(runtime, &totals[total]));
        if (total != 1)
            MUST(vke_einsum_into("i->i; a + 1", OPERANDS(tensor), tensor));
    }
    MUST(queue_stop_timing(runtime));
    cr_expect_lt(totals[0] + totals[2], now() - start);
    // No device moves these 8 MiB in 100 ns.
    cr_expect_gt(totals[0], 100);
    cr_expect_eq(totals[1], 0);
    cr_expect_gt(totals[2], 100);

    double last = totals[2];
    MUST(vke_einsum_into("i->i; a + 1", OPERANDS(tensor), tensor));
    MUST(vke_device_wait(test_device()));
    cr_expect_eq(totals[2], last);
    vke_tensor_release(tensor);
}
