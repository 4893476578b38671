// Chooses a step's kernel and tile: the forced one, else the tuned one, else the cheapest default.
#include "planner/schedule.h"

#include <math.h>

static void try_tile(struct scheduler *scheduler, const struct step *step,
                     const struct kernel *kernel, const struct tile *tile, struct choice *best)
{
    if (!kernel_arrange(kernel, tile, step, scheduler->capabilities, scheduler->arrangement))
        return;
    double cost = arrangement_cost(scheduler->arrangement, scheduler->capabilities);
    if (cost < best->cost)
        *best = (struct choice){kernel, tile, cost};
}

static void try_forced(struct scheduler *scheduler, const struct step *step, struct choice *best)
{
    const struct kernel *kernel = scheduler->options->forced_kernel;
    const struct tile *only = scheduler->options->forced_tile;
    for (int tile = 0; kernel && tile < kernel->tile_count; tile++)
        if (!only || &kernel->tiles[tile] == only)
            try_tile(scheduler, step, kernel, &kernel->tiles[tile], best);
}

static void try_defaults(struct scheduler *scheduler, const struct step *step, enum loads loads,
                         struct choice *best)
{
    for (const struct kernel *kernel = kernels; kernel < kernels + kernel_count; kernel++)
        for (int tile = 0; kernel->loads == loads && tile < kernel->tile_count; tile++)
            if (tile_is_default(kernel, &kernel->tiles[tile], scheduler->capabilities))
                try_tile(scheduler, step, kernel, &kernel->tiles[tile], best);
}

static struct choice cheapest_default(struct scheduler *scheduler, const struct step *step)
{
    const struct tuning *tuning = scheduler->options->tuning;
    struct choice best = {.cost = INFINITY};
    try_defaults(scheduler, step, LOADS_SCALAR, &best);
    if (best.cost > least_tiled_cost(scheduler->capabilities) &&
        !(tuning && tuning->is_scalar_only))
        try_defaults(scheduler, step, scheduler->capabilities->fast_loads, &best);
    return best;
}

// Returns whether the choice has a kernel, whose arrangement is then left in the scheduler.
static bool adopt(struct scheduler *scheduler, const struct step *step, struct choice chosen)
{
    const struct tuning *tuning = scheduler->options->tuning;
    if (tuning && tuning->observe && chosen.cost < INFINITY)
        tuning->observe(tuning->context, step, chosen);
    return chosen.kernel && kernel_arrange(chosen.kernel, chosen.tile, step,
                                           scheduler->capabilities, scheduler->arrangement);
}

vke_status choose_arrangement(struct scheduler *scheduler, const struct step *step)
{
    struct choice best = {.cost = INFINITY}, tuned;
    try_forced(scheduler, step, &best);
    if (!best.kernel && tuning_find(scheduler->options->tuning, step, &tuned) && tuned.kernel)
        try_tile(scheduler, step, tuned.kernel, tuned.tile, &best);
    if (!best.kernel)
        best = cheapest_default(scheduler, step);
    return adopt(scheduler, step, best)
               ? VKE_OK
               : fail(VKE_ERROR_UNSUPPORTED, "no kernel fits this device's limits");
}

bool choose_whole(struct scheduler *scheduler, const struct step *step, const struct step *fold,
                  const struct step *map)
{
    struct choice whole = {.cost = INFINITY}, tuned;
    if (scheduler->options->forced_kernel) {
        try_forced(scheduler, step, &whole);
        return adopt(scheduler, step, whole);
    }
    bool is_tuned = tuning_find(scheduler->options->tuning, step, &tuned);
    if (is_tuned && tuned.kernel)
        try_tile(scheduler, step, tuned.kernel, tuned.tile, &whole);
    if (whole.kernel)
        return adopt(scheduler, step, whole);

    whole = cheapest_default(scheduler, step);
    struct choice apart = {.cost = cheapest_default(scheduler, fold).cost +
                                   cheapest_default(scheduler, map).cost};
    bool goes_apart = (is_tuned && !tuned.kernel) || apart.cost < whole.cost;
    return adopt(scheduler, step, goes_apart ? apart : whole);
}
