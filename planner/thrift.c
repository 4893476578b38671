// Keeps a plan of many steps from compiling a shader for each. A step takes a scalar kernel, of
// which there are few shaders, until the time so lost would have paid for compiling a better one.
#include "planner/schedule.h"

// In nanoseconds, and less than compiling takes, as a plan may run more than once.
#define CONTRACT_SHADER_PRICE 4e8
#define OTHER_SHADER_PRICE 4e7

enum { TINY_LAUNCH_RANK = 8, TINY_LAUNCHES_PER_TILED = 8 };

static bool fits_one_launch(const struct step *step, const struct capabilities *capabilities)
{
    for (int tensor = 0; tensor < step->tensor_count; tensor++) {
        struct reach reach = axes_reach(step->axes, step->axis_count, tensor);
        if (reach.high - reach.low >=
            capabilities->max_span_bytes / type_facts[step->tensors[tensor].type].bytes)
            return false;
    }
    return (double)step_size(step, false) * (double)step_size(step, true) <= 0x1p30;
}

static const struct kernel *scalar_kernel_for(const struct step *step)
{
    enum family family = formula_find_fold(&step->formula) < 0 ? FAMILY_MAP : FAMILY_REDUCE;
    const struct kernel *kernel = kernels;
    while (kernel->loads != LOADS_SCALAR || kernel->family != family)
        kernel++;
    return kernel;
}

static vke_status cost_with(struct scheduler *scheduler, const struct plan_options *options,
                            const struct step *step, double *cost)
{
    struct scheduler trial = *scheduler;
    trial.options = options;
    TRY(choose_arrangement(&trial, step));
    *cost = arrangement_cost(scheduler->arrangement, scheduler->capabilities);
    return VKE_OK;
}

static vke_status tiling_pays(struct scheduler *scheduler, const struct plan_options *scalar,
                              const struct step *step, bool *pays)
{
    double scalar_cost = 0, best_cost = 0;
    TRY(cost_with(scheduler, scalar, step, &scalar_cost));
    if (scalar_cost <= least_tiled_cost(scheduler->capabilities))
        return VKE_OK;
    TRY(cost_with(scheduler, scheduler->options, step, &best_cost));
    if (best_cost >= scalar_cost)
        return VKE_OK;
    TRY(emit_has_shader(scheduler, arrangement_main(scheduler->arrangement), pays));
    if (*pays)
        return VKE_OK;
    scheduler->time_lost += scalar_cost - best_cost;
    *pays = scheduler->time_lost >= (scheduler->arrangement->kernel->family == FAMILY_CONTRACT
                                         ? CONTRACT_SHADER_PRICE
                                         : OTHER_SHADER_PRICE);
    if (*pays)
        scheduler->time_lost = 0;
    return VKE_OK;
}

vke_status schedule_thriftily(struct scheduler *scheduler, struct step *step)
{
    const struct plan_options *options = scheduler->options;
    if (!scheduler->is_thrifty || options->forced_kernel ||
        !fits_one_launch(step, scheduler->capabilities))
        return schedule_step(scheduler, step);

    step_normalise(step);
    struct plan_options scalar = *options;
    scalar.forced_kernel = scalar_kernel_for(step);
    bool pays = false;
    TRY(tiling_pays(scheduler, &scalar, step, &pays));
    scheduler->options = pays ? options : &scalar;
    vke_status status = schedule_step(scheduler, step);
    scheduler->options = options;
    return status;
}

void thrift_pad(const struct scheduler *scheduler, struct launch *launch)
{
    if (!scheduler->is_thrifty || launch->loads != LOADS_SCALAR ||
        launch->cost * TINY_LAUNCHES_PER_TILED > least_tiled_cost(scheduler->capabilities))
        return;
    for (struct group *group = launch->groups; group < launch->groups + launch->group_count;
         group++)
        if (group->padded_rank < TINY_LAUNCH_RANK)
            group->padded_rank = TINY_LAUNCH_RANK;
}
