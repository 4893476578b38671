// Arranges a step for select.comp.
#include "shaders/kernels/arrange.h"

#include <math.h>

enum {
    MAX_PLACES = 64,
    MAX_KEPT_BYTES = 768, // of registers
    MAX_LENGTH = 1 << 20,
    INSTRUCTIONS_PER_PLACE = 12,
    INSTRUCTIONS_PER_TRIP = 40,
};

int64_t select_max_places(enum value_type type)
{
    return smaller(MAX_PLACES, MAX_KEPT_BYTES / type_facts[type].bytes);
}

// Few sizes, so that few shaders serve all.
static int rounded_places(int64_t places)
{
    return (int)round_up(places, places <= 16 ? 4 : 8);
}

bool arrange_select(const struct step *step, const struct capabilities *capabilities,
                    struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    if (step_places(step) > select_max_places(step->finish.nodes[0].type))
        return false;
    struct launch *launch = arrangement_add(arrangement, step, capabilities, "select.comp");
    int depth = arrangement->tile->depth, places = rounded_places(step_places(step));
    while (depth > 1 && depth * launch->weights.body > rates->code_limit)
        depth /= 2;
    struct group *kept =
        launch_add_axes(launch, step, false, step_largest_tensor(step, launch->early_tensors));
    const struct group *folded = launch_add_axes(launch, step, true, 0);
    launch_add_places(launch, step);
    launch_choose_fixed_runs(launch, kept, ALL_TENSORS);
    launch_define(launch, "DEPTH", depth);
    launch_define(launch, "PLACES", places);
    launch->workgroups = divide_up(group_pieces(kept), launch->threads / launch->lanes);
    launch->keeps_many_totals = true;
    // Each element may take a trip of its own, and all of them count against a driver's limit.
    arrangement->fold_limit = smaller(divide_up(capabilities->max_loop_trips, 4), MAX_LENGTH);

    // Of elements in no order, the Nth is inserted with a chance of `places` in N.
    double length = (double)group_size(folded), inserted = fmin(length, places);
    inserted *= 1 + log(length / inserted);
    double row =
        length * (access_cost(launch, rates, kept, launch->early_tensors) +
                  instruction_cost(launch, rates,
                                   launch->weights.body + (double)INSTRUCTIONS_PER_TRIP / depth)) +
        inserted * instruction_cost(launch, rates, places * INSTRUCTIONS_PER_PLACE) +
        places * (access_cost(launch, rates, kept, ~launch->early_tensors) +
                  instruction_cost(launch, rates, places + launch->weights.finish));
    launch_set_cost(launch, capabilities, (double)(launch->workgroups * launch->threads) * row, 0);
    return true;
}
