// Which of the process's threads are kept to a share of the cores.
#include "tests/support/tensors.h"

#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct census {
    int narrowed;                   // threads that may not use every core
    cpu_set_t covered;              // by those
    int shares_size;                // the sum of their counts of cores
    long narrowed_ticks, all_ticks; // of processor time
};

static long ticks_of(const char *thread)
{
    char path[320], ticks[32];
    snprintf(path, sizeof path, "/proc/self/task/%s/stat", thread);
    FILE *file = fopen(path, "r");
    cr_assert_not_null(file);
    cr_assert_eq(fscanf(file, "%*[^)]) %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %31s", ticks),
                 1);
    fclose(file);
    return strtol(ticks, NULL, 10);
}

static struct census take_census(const cpu_set_t *allowed)
{
    struct census census = {0};
    DIR *folder = opendir("/proc/self/task");
    cr_assert_not_null(folder);
    for (const struct dirent *entry; (entry = readdir(folder));) {
        cpu_set_t cores;
        pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread == 0 || sched_getaffinity(thread, sizeof cores, &cores) != 0)
            continue;
        long ticks = ticks_of(entry->d_name);
        census.all_ticks += ticks;
        if (CPU_EQUAL(&cores, allowed))
            continue;
        census.narrowed++;
        census.narrowed_ticks += ticks;
        census.shares_size += CPU_COUNT(&cores);
        CPU_OR(&census.covered, &census.covered, &cores);
    }
    closedir(folder);
    return census;
}

static cpu_set_t open_with_two_workers(void)
{
    cpu_set_t allowed;
    cr_assert_eq(sched_getaffinity(0, sizeof allowed, &allowed), 0);
    setenv("LP_NUM_THREADS", "2", 1);
    if (!test_capabilities()->has_workers || CPU_COUNT(&allowed) < 2)
        cr_skip_test("needs lavapipe and two cores");
    return allowed;
}

Test(driver_threads, those_that_do_the_work_share_out_the_cores)
{
    unsetenv("VKE_SPREAD_THREADS");
    cpu_set_t allowed = open_with_two_workers();
    vke_tensor *matrix = small_whole_tensor(VKE_F32, SHAPE(512, 512), &(uint64_t){1}), *sum = NULL;
    const char *spec = "ik,jk->i; sum(abs(a - b))";
    MUST(vke_einsum(spec, OPERANDS(matrix, matrix), &sum));
    MUST(vke_device_wait(test_device()));

    struct census before = take_census(&allowed);
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 3;) {
        MUST(vke_einsum_into(spec, OPERANDS(matrix, matrix), sum));
        MUST(vke_device_wait(test_device()));
    }
    struct census after = take_census(&allowed);
    cr_expect_eq(after.narrowed, 2);
    cr_expect(CPU_EQUAL(&after.covered, &allowed));
    cr_expect_eq(after.shares_size, CPU_COUNT(&allowed));
    cr_expect_gt(4 * (after.narrowed_ticks - before.narrowed_ticks),
                 3 * (after.all_ticks - before.all_ticks));
    vke_tensor_release(sum);
    vke_tensor_release(matrix);
}

Test(driver_threads, are_left_alone_on_request)
{
    setenv("VKE_SPREAD_THREADS", "0", 1);
    cpu_set_t allowed = open_with_two_workers();
    cr_expect_eq(take_census(&allowed).narrowed, 0);
}
