#include "planner/schedule.h"

#include <math.h>

struct candidate {
    const struct kernel *kernel;
    const struct tile *tile;
    double cost;
};

static void try_kernel(struct scheduler *scheduler, const struct step *step,
                       const struct kernel *kernel, const struct tile *only, struct candidate *best)
{
    for (const struct tile *tile = kernel->tiles; tile < kernel->tiles + kernel->tile_count;
         tile++) {
        if ((only && tile != only) ||
            !kernel_arrange(kernel, tile, step, scheduler->capabilities, scheduler->arrangement))
            continue;
        double cost = arrangement_cost(scheduler->arrangement, scheduler->capabilities);
        if (cost < best->cost)
            *best = (struct candidate){kernel, tile, cost};
    }
}

static void try_kernels(struct scheduler *scheduler, const struct step *step, enum loads loads,
                        struct candidate *best)
{
    for (int index = 0; index < kernel_count; index++)
        if (kernels[index].loads == loads)
            try_kernel(scheduler, step, &kernels[index], NULL, best);
}

vke_status choose_arrangement(struct scheduler *scheduler, const struct step *step)
{
    const struct capabilities *capabilities = scheduler->capabilities;
    struct candidate best = {.cost = INFINITY};
    if (scheduler->options->forced_kernel)
        try_kernel(scheduler, step, scheduler->options->forced_kernel,
                   scheduler->options->forced_tile, &best);
    if (!best.kernel) {
        try_kernels(scheduler, step, LOADS_SCALAR, &best);
        if (best.cost > least_tiled_cost(capabilities))
            try_kernels(scheduler, step, capabilities->fast_loads, &best);
    }
    if (!best.kernel ||
        !kernel_arrange(best.kernel, best.tile, step, capabilities, scheduler->arrangement))
        return fail(VKE_ERROR_UNSUPPORTED, "no kernel fits this device's limits");
    return VKE_OK;
}
