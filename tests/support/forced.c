#include "tests/support/forced.h"

#include "einsum/einsum.h"

#include <string.h>

void test_force_tiled(const char *prefix)
{
    for (const struct kernel *kernel = kernels; kernel < kernels + kernel_count; kernel++) {
        if (strncmp(kernel->name, prefix, strlen(prefix)) == 0 &&
            kernel->loads == test_capabilities()->fast_loads &&
            kernel_runs_on(kernel, test_capabilities())) {
            test_force_kernel(kernel, &kernel->tiles[kernel->tile_count - 1]);
            return;
        }
    }
    cr_skip_test("this device has no tiled %s kernel", prefix);
}

static struct plan plan_call(const char *spec, int count, vke_tensor *const operands[])
{
    struct arena arena = {0};
    struct bound_spec bound;
    struct plan plan;
    MUST(bind_tensors(&arena, spec, count, operands, NULL, &bound));
    MUST(plan_create(&bound.problem, test_capabilities(), &test_device()->plan_options, &plan));
    arena_free(&arena);
    return plan;
}

bool test_reaches_forced_tile(const char *spec, int count, vke_tensor *const operands[])
{
    struct plan plan = plan_call(spec, count, operands);
    bool is_used = false;
    for (int index = 0; index < plan.launch_count; index++)
        is_used |= plan.launches[index].tile == test_device()->plan_options.forced_tile;
    plan_free(&plan);
    return is_used;
}

int test_count_launches(const char *spec, int count, vke_tensor *const operands[])
{
    struct plan plan = plan_call(spec, count, operands);
    int launches = plan.launch_count;
    plan_free(&plan);
    return launches;
}
