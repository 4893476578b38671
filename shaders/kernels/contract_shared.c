// Arranges a step for contract_shared.comp.
#include "shaders/kernels/contract.h"

enum {
    // Totals have no second level, which would double their registers, so the depth is split here.
    MAX_DEPTH = 8192,
    BAND_ROWS = 1024,
};

// A run must not cross from one line of a group's lead axis into the next.
static bool has_whole_runs(const struct launch *launch, const struct group *group)
{
    return group->rank == 1 || group->axes[0].extent % launch->run == 0;
}

// Chooses the direction and width of an operand's fetches, and returns their cost per element.
static double choose_fetch(struct launch *launch, const struct rates *rates, int tensor,
                           const struct group *outer, int64_t slice_elements)
{
    const struct group *depth = &launch->groups[DEPTH];
    bool is_along_depth = axis_is_faster(&depth->axes[0], &outer->axes[0], tensor);
    const struct group *along = is_along_depth ? depth : outer;
    bool is_wide = launch_allows_wide(launch, along, tensor) && has_whole_runs(launch, along) &&
                   slice_elements % ((int64_t)launch->threads * launch->run) == 0;
    launch->access[tensor] = is_wide ? RUN_WIDE : RUN_STRIDED;
    launch_define(launch, tensor == LEFT ? "LEFT_ALONG_DEPTH" : "RIGHT_ALONG_DEPTH",
                  is_along_depth);
    launch_define(launch, tensor == LEFT ? "LEFT_RUN" : "RIGHT_RUN", is_wide ? launch->run : 1);
    return access_cost(launch, rates, along, 1U << tensor);
}

static bool fits(const struct step *step, const struct capabilities *capabilities,
                 const struct tile *tile)
{
    int64_t shared_bytes = (int64_t)(tile->rows + tile->columns + 2 * tile->run) * tile->depth *
                           widest_value_bytes(&step->formula);
    int weight = (tile->depth + 1) * formula_body_weight(&step->formula) +
                 formula_finish_weight(&step->formula);
    return shared_bytes <= capabilities->max_shared_bytes &&
           tile->thread_rows * tile->thread_columns * weight <= rates_of(capabilities)->code_limit;
}

bool arrange_contract_shared(const struct step *step, const struct capabilities *capabilities,
                             struct arrangement *arrangement)
{
    // Most of what a tile reads again comes from the cache.
    const double cached_share = 0.25;
    const struct rates *rates = rates_of(capabilities);
    const struct tile *tile = arrangement->tile;
    if (!is_contraction(step) || !fits(step, capabilities, tile))
        return false;

    // Neighbouring threads hold neighbouring columns, so those should be the output's fastest axis.
    struct step exchanged;
    if (step->axes[fastest_axis(step, 0)].strides[RIGHT] == 0) {
        contraction_exchange(step, arrangement->nodes, &exchanged);
        step = &exchanged;
    }
    struct launch *launch =
        arrangement_add(arrangement, step, capabilities, "contract_shared.comp");
    bool left_leads_depth = step->axes[fastest_axis(step, LEFT)].is_folded;
    const int by[] = {0, left_leads_depth ? 0 : LEFT, 0, left_leads_depth ? LEFT : RIGHT};
    contraction_add_groups(launch, step, by);
    for (int group = BATCH; group <= DEPTH; group++)
        group_close(&launch->groups[group]);
    const struct group *rows = &launch->groups[ROWS], *columns = &launch->groups[COLUMNS];

    launch_define(launch, "ROWS", tile->rows);
    launch_define(launch, "COLUMNS", tile->columns);
    launch_define(launch, "DEPTH", tile->depth);
    launch_define(launch, "THREAD_ROWS", tile->thread_rows);
    launch_define(launch, "THREAD_COLUMNS", tile->thread_columns);
    double fetching =
        tile->rows * choose_fetch(launch, rates, LEFT, rows, (int64_t)tile->rows * tile->depth) +
        tile->columns *
            choose_fetch(launch, rates, RIGHT, columns, (int64_t)tile->columns * tile->depth);
    bool stores_runs = has_whole_runs(launch, columns);
    launch_define(launch, "OUTPUT_RUN", stores_runs ? launch->run : 1);
    if (stores_runs)
        launch_choose_access(launch, columns, ~launch->early_tensors);
    contraction_set_tiles(launch, divide_up(group_size(rows), tile->rows),
                          divide_up(group_size(columns), tile->columns), BAND_ROWS / tile->rows);

    // Each depth of each slice is a loop trip where the driver counts unrolled ones too.
    arrangement->fold_limit = smaller(MAX_DEPTH, capabilities->max_loop_trips / 4);
    int64_t depth = group_size(&launch->groups[DEPTH]);
    double outputs = tile->rows * tile->columns;
    double folding = outputs * instruction_cost(launch, rates, formula_body_weight(&step->formula));
    double finishing =
        outputs * (access_cost(launch, rates, columns, ~launch->early_tensors) +
                   instruction_cost(launch, rates, formula_finish_weight(&step->formula)));
    double one_tile =
        (double)depth * (folding / tile_speed(tile) + cached_share * fetching) + finishing;
    launch_set_cost(launch, capabilities, (double)launch->workgroups * one_tile, depth);
    return true;
}
