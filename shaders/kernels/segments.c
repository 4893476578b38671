// Arranges a step for segments.comp.
#include "shaders/kernels/arrange.h"

bool arrange_segments(const struct step *step, const struct capabilities *capabilities,
                      struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    struct launch *launch = arrangement_add(arrangement, step, capabilities, "segments.comp");
    int weight = launch->weights.body + launch->weights.finish, depth = arrangement->tile->depth;
    if (launch->run > 1 && weight * launch->run * depth > rates->code_limit)
        return false;
    int sorted = step->tensor_count - SCATTER_SORTED_CELLS,
        handed = step->tensor_count - SCATTER_HANDED_TOTALS;
    struct group *kept = launch_add_axes(launch, step, false, handed);
    const struct group *folded = launch_add_axes(launch, step, true, sorted);
    const struct group *onto = launch_add_places(launch, step);
    unsigned tensors = (1U << sorted) - 1;
    launch_choose_fixed_runs(launch, kept, tensors);
    launch_choose_table_runs(launch, kept);
    launch_define(launch, "TILE", SCATTER_TILE);
    launch_define(launch, "DEPTH", depth);
    launch_define(launch, "PRESORTED", step->is_presorted);
    launch_define(launch, "CARRIES",
                  launch->run == 1 && step->is_presorted &&
                      step->tensors[1].type == step->tensors[sorted].type);
    int64_t staged_bytes =
        (int64_t)launch->threads * (SCATTER_TILE + 1) * type_facts[TYPE_RANKED_I32].bytes;
    launch_define(launch, "STAGES",
                  capabilities->fast_loads == LOADS_VECTOR &&
                      group_pieces(kept) < vector_loading.warp &&
                      staged_bytes <= capabilities->max_shared_bytes);
    launch_define(launch, "SORTED_CELLS", sorted);
    launch_define(launch, "HANDED_CELLS", step->tensor_count - SCATTER_HANDED_CELLS);
    launch_define(launch, "HANDED_TOTALS", handed);

    int64_t length = group_size(folded), tiles = divide_up(length, SCATTER_TILE);
    launch->numbers[0] = (uint32_t)tiles;
    launch->numbers[1] = (uint32_t)group_size(kept);
    launch->workgroups = divide_up(group_pieces(kept) * tiles, launch->threads / launch->lanes);
    arrangement->fold_limit = length;

    // Elements that are met in no order each miss the cache.
    double element = (double)kept->width * (access_cost(launch, rates, kept, tensors) +
                                            instruction_cost(launch, rates, weight)) +
                     locate_cost(launch, rates, folded) + locate_cost(launch, rates, onto) +
                     rates->load + (step->is_presorted ? 0 : rates->missed_line);
    launch_set_cost(launch, capabilities, (double)group_pieces(kept) * (double)length * element, 0);
    return true;
}
