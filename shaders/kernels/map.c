// Arranges a step for map.comp.
#include "shaders/kernels/arrange.h"
#include "shaders/kernels/lavapipe/result_view.h"

void group_follow_both_orders(const struct launch *launch, struct group *kept)
{
    enum { SHORT_LINE_BYTES = 1024, LINES = 8 };
    const struct step *step = launch->step;
    int input = step_largest_tensor(step, launch->early_tensors);
    if (!launch->loading->is_by_subgroup || input == 0 || kept->rank == GROUP_MAX_RANK ||
        step_bytes(step, 1U << input) <= UNCACHED_BYTES ||
        group_fastest_axis(kept, 0, input) != 0 ||
        kept->axes[0].extent > SHORT_LINE_BYTES / type_facts[step->tensors[input].type].bytes)
        return;
    int next = group_fastest_axis(kept, 1, input);
    if (next == 1)
        return;
    int64_t lines = smaller(LINES, kept->axes[1].extent);
    while (kept->axes[1].extent % lines != 0)
        lines--;
    group_cut_axis(kept, 1, lines);
    group_move_axis(kept, next + 1, 2);
    group_close(kept);
}

// Where a CPU's lanes could share a run, each finding its own element takes twice what the rates
// say.
static double scattering_factor(const struct launch *launch,
                                const struct capabilities *capabilities)
{
    return launch->loading->loads == LOADS_SCALAR && capabilities->fast_loads == LOADS_UNIFORM ? 2
                                                                                               : 1;
}

static bool arrange_as(const struct step *step, const struct capabilities *capabilities,
                       bool skips_short_axes, struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    struct launch *launch = arrangement_add(arrangement, step, capabilities, "map.comp");
    int weight = arrangement->weights.finish, repeat = arrangement->tile->repeat;
    if (launch->run > 1 && weight * launch->run > rates->code_limit)
        return false;

    // A table is read an element at a time, which neighbouring threads must do side by side.
    for (int tensor = 1; tensor < step->tensor_count; tensor++)
        if (launch->loading->warp > 0 && launch->run > 1 &&
            step->tensors[tensor].table_elements > 0)
            return false;

    launch->early_tensors = (1U << step->tensor_count) - 2;
    struct group *kept = launch_add_axes(launch, step, false, 0);
    if (skips_short_axes && !group_skip_short_axes(kept))
        return false;
    if (!skips_short_axes)
        group_follow_both_orders(launch, kept);
    launch_choose_runs(launch, kept, ALL_TENSORS);
    launch_choose_table_runs(launch, kept);
    launch_keep_vectors_whole(launch, 4 | 8);
    launch_view_runs(launch, capabilities, kept);
    launch_define(launch, "REPEAT", repeat);
    launch_define(launch, "WHOLE_RUNS", launch_has_whole_runs(launch, kept));

    int64_t pieces = group_pieces(kept);
    launch->workgroups = divide_up(pieces, (int64_t)launch->threads / launch->lanes * repeat);
    double element =
        access_cost(launch, rates, kept, ALL_TENSORS) * scattering_factor(launch, capabilities) +
        instruction_cost(launch, rates, weight);
    launch_set_cost(
        launch, capabilities,
        (double)pieces * ((double)kept->width * element + locate_cost(launch, rates, kept)), 0);
    return true;
}

bool arrange_map(const struct step *step, const struct capabilities *capabilities,
                 struct arrangement *arrangement)
{
    return arrange_best_lead(step, capabilities, arrangement, arrange_as);
}
