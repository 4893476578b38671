#include "tests/support/forced.h"

#include "einsum/request.h"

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

void test_force_tile(const char *name, int rows, int run)
{
    test_force_tiled(name);
    const struct kernel *kernel = test_device()->kernel_options.forced.kernel;
    for (const struct tile *tile = kernel->tiles; tile < kernel->tiles + kernel->tile_count; tile++)
        if (tile->rows == rows && tile->run == run)
            test_force_kernel(kernel, tile);
}

static struct plan plan_call(const char *spec, int count, vke_tensor *const operands[])
{
    struct arena arena = {0};
    struct bound_spec bound;
    struct plan plan;
    vke_plan_params request = request_of(spec, count);
    struct plan_options options = {.kernels = test_device()->kernel_options};
    MUST(request_bind(&arena, &request, operands, (struct destination){0}, &bound));
    MUST(plan_create(&bound.problem, test_capabilities(), &options, &plan));
    arena_free(&arena);
    return plan;
}

bool test_reaches_forced_tile(const char *spec, int count, vke_tensor *const operands[])
{
    struct plan plan = plan_call(spec, count, operands);
    bool is_used = false;
    for (int index = 0; index < plan.schedules[0].launch_count; index++)
        is_used |=
            plan.schedules[0].launches[index].tile == test_device()->kernel_options.forced.tile;
    plan_free(&plan);
    return is_used;
}

struct wanted_macro {
    const char *name;
    int64_t bits;
};

static vke_status look_for_macro(void *context, const struct launch *launch,
                                 const struct planned_launch *planned)
{
    (void)planned;
    struct wanted_macro *wanted = context;
    for (int index = 0; index < launch->define_count; index++)
        if (strcmp(launch->defines[index].name, wanted->name) == 0)
            wanted->bits |= launch->defines[index].value;
    return VKE_OK;
}

static vke_status look_for_skipped_axes(void *context, const struct launch *launch,
                                        const struct planned_launch *planned)
{
    (void)planned;
    *(int *)context += launch->groups[0].lead_turn;
    return VKE_OK;
}

struct wanted_launch {
    bool (*matches)(const struct launch *launch);
    bool is_found;
};

static vke_status look_for_launch(void *context, const struct launch *launch,
                                  const struct planned_launch *planned)
{
    (void)planned;
    struct wanted_launch *wanted = context;
    wanted->is_found |= wanted->matches(launch);
    return VKE_OK;
}

static void observe_call(struct kernel_options observer, const char *spec, int count,
                         vke_tensor *const operands[])
{
    struct kernel_options *options = &test_device()->kernel_options;
    options->observe = observer.observe;
    options->context = observer.context;
    struct plan plan = plan_call(spec, count, operands);
    options->observe = NULL;
    options->context = NULL;
    plan_free(&plan);
}

bool test_is_foreign(const struct kernel *kernel)
{
    return kernel->loads != LOADS_SCALAR && kernel->loads != test_capabilities()->fast_loads;
}

int64_t test_macro_bits(const char *name, const char *spec, int count, vke_tensor *const operands[])
{
    struct wanted_macro wanted = {name};
    observe_call((struct kernel_options){.observe = look_for_macro, .context = &wanted}, spec,
                 count, operands);
    return wanted.bits;
}

bool test_sets_macro(const char *name, const char *spec, int count, vke_tensor *const operands[])
{
    return test_macro_bits(name, spec, count, operands) != 0;
}

int test_count_skipped_axes(const char *spec, int count, vke_tensor *const operands[])
{
    int skipped = 0;
    observe_call((struct kernel_options){.observe = look_for_skipped_axes, .context = &skipped},
                 spec, count, operands);
    return skipped;
}

bool test_has_launch(bool (*matches)(const struct launch *launch), const char *spec, int count,
                     vke_tensor *const operands[])
{
    struct wanted_launch wanted = {matches};
    observe_call((struct kernel_options){.observe = look_for_launch, .context = &wanted}, spec,
                 count, operands);
    return wanted.is_found;
}

int test_count_launches(const char *spec, int count, vke_tensor *const operands[])
{
    struct plan plan = plan_call(spec, count, operands);
    int launches = (int)plan.schedules[0].launches_run;
    plan_free(&plan);
    return launches;
}

bool test_skips_masked_ends(const char *spec, int count, vke_tensor *const operands[])
{
    struct plan plan = plan_call(spec, count, operands);
    const struct schedule *schedule = plan.schedules;
    int starts = 0, last = schedule->steps.count - 1;
    for (int index = schedule->first_launches[last]; index < schedule->launch_count; index++)
        starts += schedule->launches[index].bindings[0].storage == STORAGE_RESULT ||
                  schedule->launches[index].kernel->family == FAMILY_NESTED;
    bool skips = schedule->skips_masked_ends && starts > 1;
    plan_free(&plan);
    return skips;
}

bool reads_table_in_runs(const struct launch *launch)
{
    bool does = false;
    for (int tensor = 1; tensor < launch->step->tensor_count; tensor++)
        does |=
            launch->step->tensors[tensor].table_elements > 0 && launch->access[tensor] == RUN_WIDE;
    return does;
}
