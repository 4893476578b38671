// Chooses a step's kernel and tile: the forced one, else the tuned one, else the cheapest default.
#include "planner/schedule.h"
#include "planner/tuning.h"

#include <math.h>

struct candidate {
    const struct kernel *kernel;
    const struct tile *tile;
    double cost;
};

static void try_tile(struct scheduler *scheduler, const struct step *step,
                     const struct kernel *kernel, const struct tile *tile, struct candidate *best)
{
    if (!kernel_arrange(kernel, tile, step, scheduler->capabilities, scheduler->arrangement))
        return;
    double cost = arrangement_cost(scheduler->arrangement, scheduler->capabilities);
    if (cost < best->cost)
        *best = (struct candidate){kernel, tile, cost};
}

static void try_forced(struct scheduler *scheduler, const struct step *step, struct candidate *best)
{
    const struct kernel *kernel = scheduler->options->forced_kernel;
    const struct tile *only = scheduler->options->forced_tile;
    for (int tile = 0; kernel && tile < kernel->tile_count; tile++)
        if (!only || &kernel->tiles[tile] == only)
            try_tile(scheduler, step, kernel, &kernel->tiles[tile], best);
}

static void try_tuned(struct scheduler *scheduler, const struct step *step, struct candidate *best)
{
    const struct tuning *tuning = scheduler->options->tuning;
    struct tuning_entry entry;
    if (tuning && tuning_find(tuning, step, &entry))
        try_tile(scheduler, step, &kernels[entry.kernel], &kernels[entry.kernel].tiles[entry.tile],
                 best);
}

static void try_defaults(struct scheduler *scheduler, const struct step *step, enum loads loads,
                         struct candidate *best)
{
    for (const struct kernel *kernel = kernels; kernel < kernels + kernel_count; kernel++)
        for (int tile = 0; kernel->loads == loads && tile < kernel->tile_count; tile++)
            if (tile_is_default(kernel, &kernel->tiles[tile], scheduler->capabilities))
                try_tile(scheduler, step, kernel, &kernel->tiles[tile], best);
}

vke_status choose_arrangement(struct scheduler *scheduler, const struct step *step)
{
    const struct capabilities *capabilities = scheduler->capabilities;
    const struct tuning *tuning = scheduler->options->tuning;
    struct candidate best = {.cost = INFINITY};
    try_forced(scheduler, step, &best);
    if (!best.kernel)
        try_tuned(scheduler, step, &best);
    if (!best.kernel) {
        try_defaults(scheduler, step, LOADS_SCALAR, &best);
        if (best.cost > least_tiled_cost(capabilities) && !(tuning && tuning->is_scalar_only))
            try_defaults(scheduler, step, capabilities->fast_loads, &best);
    }
    if (!best.kernel ||
        !kernel_arrange(best.kernel, best.tile, step, capabilities, scheduler->arrangement))
        return fail(VKE_ERROR_UNSUPPORTED, "no kernel fits this device's limits");
    if (tuning && tuning->observe)
        tuning->observe(tuning->context, step, scheduler->arrangement);
    return VKE_OK;
}
