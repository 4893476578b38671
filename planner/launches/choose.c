#include "planner/launches/choose.h"

#include "planner/steps/split.h"

#include <math.h>
#include <stdlib.h>

// A nested step's parts run a block at a time, and pack and start anew for each. A CPU makes up for
// that, as the block stays in its last cache.
#define BLOCKS_OVERHEAD 1.2

static void try_tile(const struct chooser *chooser, const struct step *step,
                     const struct kernel *kernel, const struct tile *tile, struct choice *best)
{
    for (int index = 0; index < chooser->options->rejected_count; index++)
        if (chooser->options->rejected[index] == tile)
            return;
    if (!kernel_arrange(kernel, tile, step, chooser->capabilities, chooser->arrangement))
        return;
    double cost = arrangement_cost(chooser->arrangement, chooser->capabilities);
    if (cost < best->cost)
        *best = (struct choice){kernel, tile, cost};
}

static void try_preferred(const struct chooser *chooser, const struct step *step,
                          struct choice preferred, struct choice *best)
{
    for (int tile = 0; preferred.kernel && tile < preferred.kernel->tile_count; tile++)
        if (!preferred.tile || &preferred.kernel->tiles[tile] == preferred.tile)
            try_tile(chooser, step, preferred.kernel, &preferred.kernel->tiles[tile], best);
}

static void try_defaults(const struct chooser *chooser, const struct step *step, enum loads loads,
                         unsigned families, struct choice *best)
{
    for (const struct kernel *kernel = kernels; kernel < kernels + kernel_count; kernel++)
        for (int tile = 0; kernel->loads == loads && tile < kernel->tile_count; tile++)
            if (families >> kernel->family & 1 &&
                tile_is_default(kernel, &kernel->tiles[tile], chooser->capabilities))
                try_tile(chooser, step, kernel, &kernel->tiles[tile], best);
}

struct choice cheapest_among(const struct chooser *chooser, const struct step *step,
                             unsigned families)
{
    const struct tuning *tuning = chooser->options->tuning;
    struct choice best = {.cost = INFINITY};
    try_defaults(chooser, step, LOADS_SCALAR, families, &best);
    if (best.cost > least_tiled_cost(chooser->capabilities) &&
        !(tuning && tuning->is_scalar_only && step->kind < STEP_DIGITS))
        try_defaults(chooser, step, chooser->capabilities->fast_loads, families, &best);
    return best;
}

static struct choice cheapest_default(const struct chooser *chooser, const struct step *step)
{
    return cheapest_among(chooser, step, ~0U);
}

// Returns whether the choice has a kernel, whose arrangement is then left in the chooser. The
// tuner hears only of a step that `is_open`: for any other, an entry of its own would not be read.
static bool adopt(const struct chooser *chooser, const struct step *step, struct choice chosen,
                  bool is_open)
{
    const struct tuning *tuning = chooser->options->tuning;
    if (tuning && tuning->observe && is_open && chosen.cost < INFINITY)
        tuning->observe(tuning->context, step, chosen);
    return chosen.kernel && kernel_arrange(chosen.kernel, chosen.tile, step, chooser->capabilities,
                                           chooser->arrangement);
}

vke_status choose_arrangement(const struct chooser *chooser, const struct step *step,
                              struct choice preferred)
{
    struct choice best = {.cost = INFINITY}, tuned;
    try_preferred(chooser, step, preferred, &best);
    bool is_open = !best.kernel;
    if (is_open && tuning_find(chooser->options->tuning, step, &tuned))
        try_preferred(chooser, step, tuned, &best);
    if (!best.kernel)
        best = cheapest_default(chooser, step);
    return adopt(chooser, step, best, is_open)
               ? VKE_OK
               : fail(VKE_ERROR_UNSUPPORTED, "no kernel fits this device's limits");
}

// With uniform loads a function of the left operand is computed for one element at a time. Other
// kernels have it in a vector, once for several products. A turned copy of a large tensor has
// been seen to pay only with uniform loads, which alone have a kernel for dot products. A GPU
// interleaves the pieces of a fold down narrow columns instead, and would rather compute an
// exponential twice than read a weight again.
unsigned ways_apart(const struct capabilities *capabilities)
{
    switch (capabilities->fast_loads) {
    case LOADS_UNIFORM:
        return APART_TURNS | APART_COLUMNS | APART_MAPS | APART_LARGE_TURNS | APART_VECTORS |
               APART_WEIGHTS;
    case LOADS_TEXEL:
        return APART_TURNS | APART_COLUMNS | APART_WEIGHTS;
    default:
        return APART_TURNS;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): each part does fewer things than its step
vke_status estimate_parts(const struct chooser *chooser, const struct step_parts *parts,
                          double *cost)
{
    struct step_parts *smaller_parts = malloc(sizeof *smaller_parts);
    vke_status status = smaller_parts ? VKE_OK : fail_host_memory();
    // On a GPU a turned copy would make storing a matrix seem better than nesting it in registers.
    unsigned ways = ways_apart(chooser->capabilities) &
                    ~(chooser->capabilities->fast_loads == LOADS_VECTOR ? APART_TURNS : 0U);
    *cost = 0;
    for (int index = 0; status == VKE_OK && index < parts->count; index++) {
        const struct step *step = &parts->each[index].step;
        double apart = INFINITY;
        smaller_parts->count = smaller_parts->temporary_count = 0;
        if (split_apart(step, ways, smaller_parts))
            status = estimate_parts(chooser, smaller_parts, &apart);
        *cost += fmin(cheapest_default(chooser, step).cost, apart);
    }
    free(smaller_parts);
    return status;
}

vke_status choose_whole(const struct chooser *chooser, const struct step *step,
                        struct choice preferred, const struct step_parts *apart, bool *is_whole)
{
    struct choice whole = {.cost = INFINITY}, forced = chooser->options->forced, tuned = {0};
    if (preferred.is_tuned)
        try_preferred(chooser, step, preferred, &whole);
    if (whole.kernel) {
        *is_whole = adopt(chooser, step, whole, false);
        return VKE_OK;
    }
    bool is_tuned = !forced.kernel && tuning_find(chooser->options->tuning, step, &tuned);
    try_preferred(chooser, step, is_tuned ? tuned : forced, &whole);
    if (!whole.kernel && !forced.kernel) {
        struct choice parts = {0};
        TRY(estimate_parts(chooser, apart, &parts.cost));
        if (step->kind == STEP_NESTED && chooser->capabilities->kind != VKE_DEVICE_CPU)
            parts.cost *= BLOCKS_OVERHEAD;
        whole = cheapest_default(chooser, step);
        if ((is_tuned && !tuned.kernel) || parts.cost < whole.cost)
            whole = parts;
    }
    *is_whole = adopt(chooser, step, whole, true);
    return VKE_OK;
}
