// Arranges a step for permute_shared.comp.
#include "shaders/kernels/permute.h"

bool arrange_permute_shared(const struct step *step, const struct capabilities *capabilities,
                            struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    int input = 0, side = arrangement->tile->rows;
    unsigned inputs = crossing_inputs(step, &input);
    int64_t shared_bytes =
        (int64_t)side * (side + 1) * __builtin_popcount(inputs) * widest_value_bytes(step);
    if (!inputs || shared_bytes > capabilities->max_shared_bytes)
        return false;

    struct launch *launch = arrangement_add(arrangement, step, capabilities, "permute_shared.comp");
    launch->early_tensors = inputs;
    struct group *across = launch_add_group(launch), *along = launch_add_group(launch);
    struct group *rest = launch_add_group(launch);
    uint64_t taken = 0;
    take_fastest_axes(step, input, 2, &taken, across);
    // Several tiles' worth, where there is that much, so that little of the last tile is wasted.
    take_fastest_axes(step, 0, side, &taken, along);
    take_fastest_axes(step, input, (int64_t)4 * side, &taken, across);
    take_fastest_axes(step, 0, (int64_t)4 * side, &taken, along);
    take_fastest_axes(step, 0, INT64_MAX, &taken, rest);
    for (int index = 0; index < launch->group_count; index++)
        group_close(&launch->groups[index]);
    launch_define(launch, "SIDE", side);

    launch->numbers[0] = (uint32_t)divide_up(group_size(across), side);
    launch->numbers[1] = (uint32_t)divide_up(group_size(along), side);
    launch->workgroups = (int64_t)launch->numbers[0] * launch->numbers[1] * group_size(rest);
    double element = access_cost(launch, rates, across, inputs) +
                     access_cost(launch, rates, along, ~inputs) +
                     instruction_cost(launch, rates, arrangement->weights.finish);
    launch_set_cost(launch, capabilities, (double)launch->workgroups * side * side * element, 0);
    return true;
}
