// Keeps a plan of many steps from compiling a shader for each. A step makes do with a shader that
// the plan has already, or with a scalar kernel, of which there are few shaders, until the time so
// lost would have paid for a better one.
#include "planner/schedule.h"

#include <math.h>

// In estimated nanoseconds. They are far below what compiling takes, as a plan may run many times
// and lavapipe runs scalar kernels slower than estimated.
#define CONTRACT_SHADER_PRICE 3e7
#define OTHER_SHADER_PRICE 1e7

enum { TINY_LAUNCH_RANK = 8, TINY_LAUNCHES_PER_TILED = 8 };

// Multiply-adds. A step of more is always worth its own shader.
#define MAX_THRIFTY_WORK 0x1p30

static bool is_subject_to_thrift(const struct scheduler *scheduler, const struct step *step)
{
    return scheduler->is_thrifty && !scheduler->options->forced_kernel &&
           formula_find_spread(&step->formula) < 0 &&
           step_fits_launch(step, scheduler->capabilities) &&
           (double)step_size(step, false) * (double)step_size(step, true) <= MAX_THRIFTY_WORK;
}

static const struct kernel *scalar_kernel_for(const struct step *step)
{
    enum family family = formula_find_fold(&step->formula) < 0 ? FAMILY_MAP : FAMILY_REDUCE;
    const struct kernel *kernel = kernels;
    while (kernel->loads != LOADS_SCALAR || kernel->family != family)
        kernel++;
    return kernel;
}

// Leaves the arrangement in the scheduler. A null kernel asks for the best.
static vke_status try_choice(struct scheduler *scheduler, const struct step *step,
                             struct choice *choice)
{
    struct plan_options options = *scheduler->options;
    struct scheduler trial = *scheduler;
    options.forced_kernel = choice->kernel;
    options.forced_tile = choice->tile;
    trial.options = &options;
    TRY(choose_arrangement(&trial, step));
    const struct arrangement *made = scheduler->arrangement;
    *choice =
        (struct choice){made->kernel, made->tile, arrangement_cost(made, scheduler->capabilities)};
    return VKE_OK;
}

// Replaces `*cheapest` by `tried` if that is cheaper and needs no new shader.
static vke_status take_if_free(struct scheduler *scheduler, const struct step *step,
                               struct choice *tried, struct choice *cheapest)
{
    bool is_free = false;
    TRY(try_choice(scheduler, step, tried));
    if (tried->cost < cheapest->cost)
        TRY(emit_has_shader(scheduler, arrangement_main(scheduler->arrangement), &is_free));
    if (is_free)
        *cheapest = *tried;
    return VKE_OK;
}

static vke_status choose_thriftily(struct scheduler *scheduler, const struct step *step,
                                   struct choice *chosen)
{
    struct choice best = {0};
    *chosen = (struct choice){scalar_kernel_for(step)};
    TRY(try_choice(scheduler, step, chosen));
    if (chosen->cost <= least_tiled_cost(scheduler->capabilities))
        return VKE_OK;
    TRY(take_if_free(scheduler, step, &best, chosen));
    for (int index = 0;
         best.cost < chosen->cost && index < THRIFT_MEMORY && scheduler->bought[index].kernel;
         index++) {
        struct choice known = scheduler->bought[index];
        TRY(take_if_free(scheduler, step, &known, chosen));
    }
    scheduler->time_lost += fmax(chosen->cost - best.cost, 0);
    if (best.cost >= chosen->cost ||
        scheduler->time_lost <
            (best.kernel->family == FAMILY_CONTRACT ? CONTRACT_SHADER_PRICE : OTHER_SHADER_PRICE))
        return VKE_OK;
    scheduler->time_lost = 0;
    *chosen = scheduler->bought[scheduler->bought_count++ % THRIFT_MEMORY] = best;
    return VKE_OK;
}

vke_status schedule_thriftily(struct scheduler *scheduler, struct step *step)
{
    const struct plan_options *options = scheduler->options;
    if (!is_subject_to_thrift(scheduler, step))
        return schedule_step(scheduler, step);

    step_normalise(step);
    struct choice chosen;
    TRY(choose_thriftily(scheduler, step, &chosen));
    struct plan_options forced = *options;
    forced.forced_kernel = chosen.kernel;
    forced.forced_tile = chosen.tile;
    scheduler->options = &forced;
    vke_status status = schedule_step(scheduler, step);
    scheduler->options = options;
    return status;
}

void thrift_pad(const struct scheduler *scheduler, struct launch *launch)
{
    if (!scheduler->is_thrifty || scheduler->arrangement->kernel->loads != LOADS_SCALAR ||
        launch->cost * TINY_LAUNCHES_PER_TILED > least_tiled_cost(scheduler->capabilities))
        return;
    for (struct group *group = launch->groups; group < launch->groups + launch->group_count;
         group++)
        if (group->padded_rank < TINY_LAUNCH_RANK)
            group->padded_rank = TINY_LAUNCH_RANK;
}
