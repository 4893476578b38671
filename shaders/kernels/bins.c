// Arranges a step for bins.comp.
#include "shaders/kernels/arrange.h"

enum { MAX_TRIPS = 1 << 15 }; // within Mesa 22's limit on loops

bool arrange_bins(const struct step *step, const struct capabilities *capabilities,
                  struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    struct launch *launch = arrangement_add(arrangement, step, capabilities, "bins.comp");
    int depth = arrangement->tile->depth, cells = step->tensor_count - SCATTER_LISTED_CELLS;
    unsigned inputs = launch->early_tensors | 1U << cells;
    struct group *kept = launch_add_axes(launch, step, false, 0);
    const struct group *folded = launch_add_axes(launch, step, true, cells);
    launch_add_places(launch, step);
    launch_choose_fixed_runs(launch, kept, inputs);
    launch_choose_table_runs(launch, kept);
    launch_define(launch, "DEPTH", depth);
    launch_define(launch, "CELLS", cells);
    launch_define(launch, "TOTAL_BITS", 8 * type_facts[step->tensors[0].type].bytes);
    arrangement->fold_limit = (int64_t)MAX_TRIPS * depth;

    double element = (double)kept->width * (access_cost(launch, rates, kept, inputs) +
                                            instruction_cost(launch, rates, launch->weights.body) +
                                            rates->load + rates->store) +
                     locate_cost(launch, rates, folded);
    double teams = launch_deal_columns(launch, kept, 1);
    launch_set_cost(launch, capabilities, teams * (double)group_size(folded) * element, 0);
    return true;
}
