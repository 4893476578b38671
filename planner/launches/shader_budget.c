#include "planner/launches/shader_budget.h"

#include "planner/steps/split.h"

#include <math.h>

// In estimated nanoseconds. They are far below what compiling takes, as a plan may run many times
// and lavapipe runs scalar kernels slower than estimated.
#define CONTRACT_SHADER_PRICE 3e7
#define PLAIN_SHADER_PRICE 1e7

enum {
    FEW_STEPS = 8,            // with more, compiling could take longer than running
    STEPS_WITH_GRADIENTS = 3, // for each of the forward pass
    // A launch that takes this part of the time of the cheapest tiled one does not feel idle axes.
    TINY_LAUNCHES_PER_TILED = 8,
    SHARED_RANK = 8,
};

// Multiply-adds. A step of more is always worth its own shader.
#define MAX_BUDGETED_WORK 0x1p30

bool budget_applies(int step_count, bool has_gradients)
{
    return step_count > FEW_STEPS * (has_gradients ? STEPS_WITH_GRADIENTS : 1);
}

static const struct kernel *scalar_kernel_for(const struct step *step)
{
    enum family family = step_folds(step) ? FAMILY_REDUCE : FAMILY_MAP;
    const struct kernel *kernel = kernels;
    while (kernel->loads != LOADS_SCALAR || kernel->family != family)
        kernel++;
    return kernel;
}

// Leaves the arrangement with the chooser. A null kernel asks for the best.
static vke_status try_choice(const struct chooser *chooser, const struct step *step,
                             struct choice *choice)
{
    TRY(choose_arrangement(chooser, step, *choice));
    const struct arrangement *made = chooser->arrangement;
    *choice =
        (struct choice){made->kernel, made->tile, arrangement_cost(made, chooser->capabilities)};
    return VKE_OK;
}

// Replaces `*cheapest` by `tried` if that is cheaper and needs no new shader.
static vke_status take_if_free(const struct shader_budget *budget, const struct step *step,
                               struct choice *tried, struct choice *cheapest)
{
    bool is_free = false;
    TRY(try_choice(budget->chooser, step, tried));
    budget_pad(budget->chooser->arrangement, budget->chooser->capabilities);
    if (tried->cost < cheapest->cost)
        TRY(emit_has_shader(budget->emitter, arrangement_main(budget->chooser->arrangement),
                            &is_free));
    if (is_free)
        *cheapest = *tried;
    return VKE_OK;
}

// Adds what `*chosen` loses against `better` to an account, and buys that once it is paid for.
static void rent_or_buy(struct shader_budget *budget, double *time_lost, double price,
                        struct choice better, struct choice *chosen)
{
    if (better.cost >= chosen->cost)
        return;
    *time_lost += (chosen->cost - better.cost) * budget->runs;
    if (*time_lost < price)
        return;
    *time_lost = 0;
    *chosen = budget->bought[budget->bought_count++ % BOUGHT_CHOICES] = better;
}

vke_status budget_choose(struct shader_budget *budget, struct step *step, struct choice *chosen)
{
    if (step->kind == STEP_BROADCAST || step->inner_count > 0 ||
        (double)step_size(step, false) * (double)step_size(step, true) > MAX_BUDGETED_WORK)
        return VKE_OK;
    step_normalise(step);
    struct choice best = {0};
    *chosen = (struct choice){scalar_kernel_for(step)};
    TRY(try_choice(budget->chooser, step, chosen));
    if (chosen->cost <= least_tiled_cost(budget->chooser->capabilities))
        return VKE_OK;
    TRY(take_if_free(budget, step, &best, chosen));
    // No later step would have any use for its shader, so this one has to pay for that alone.
    if (best.kernel->family == FAMILY_BLOCKS) {
        struct choice own = best;
        best = cheapest_among(budget->chooser, step, ~(1U << FAMILY_BLOCKS));
        if ((best.cost - own.cost) * budget->runs >= PLAIN_SHADER_PRICE)
            *chosen = own;
        TRY(take_if_free(budget, step, &best, chosen));
    }
    for (int index = 0;
         best.cost < chosen->cost && index < BOUGHT_CHOICES && budget->bought[index].kernel;
         index++) {
        struct choice known = budget->bought[index];
        TRY(take_if_free(budget, step, &known, chosen));
    }
    if (best.cost >= chosen->cost)
        return VKE_OK;
    bool is_contraction = best.kernel->family == FAMILY_CONTRACT;
    struct choice plain =
        is_contraction ? cheapest_among(budget->chooser, step, 1U << FAMILY_REDUCE) : best;
    // The few shaders of totals are not to be paid for with what other steps have lost.
    rent_or_buy(budget,
                &budget->time_lost[step_size(step, false) == 1 ? IN_TOTALS : IN_PLAIN_STEPS],
                PLAIN_SHADER_PRICE, plain, chosen);
    if (is_contraction)
        rent_or_buy(budget, &budget->time_lost[IN_CONTRACTIONS], CONTRACT_SHADER_PRICE, best,
                    chosen);
    return VKE_OK;
}

void budget_pad(struct arrangement *arrangement, const struct capabilities *capabilities)
{
    struct launch *launch = arrangement_main(arrangement);
    bool is_tiny = arrangement->kernel->loads == LOADS_SCALAR &&
                   launch->cost * TINY_LAUNCHES_PER_TILED <= least_tiled_cost(capabilities);
    // A reduction finds its kept axes once for a whole run and all that is folded into it.
    bool has_runs = arrangement->kernel->family == FAMILY_REDUCE && launch_has_runs(launch);
    int count = is_tiny ? launch->group_count : has_runs;
    for (struct group *group = launch->groups; group < launch->groups + count; group++)
        if (group->padded_rank < SHARED_RANK && (is_tiny || group->rank > 1))
            group->padded_rank = SHARED_RANK;
}
