// Arranges a step for rows_together.comp.
#include "shaders/kernels/lavapipe/result_view.h"
#include "shaders/kernels/row_passes.h"

enum {
    EXCHANGE_INSTRUCTIONS = 3, // for each row, beside combining...
    MOMENTS_INSTRUCTIONS = 30, // ...and in all where plain moments are taken
};

// Plain moments are combined once for all rows, and careful ones for each.
static int terms_at_once(const struct launch *launch)
{
    return launch->run * (reduce_takes_plain_moments(launch) ? launch->lanes : 1);
}

static int unrolled_instructions(const struct launch *launch)
{
    const struct step *step = launch->step;
    const struct weights *weights = &launch->weights;
    int terms = terms_at_once(launch);
    int weight = reduce_weight_in_blocks(&step->body, weights->body, terms);
    for (int inner = 0; inner < step->inner_count; inner++)
        weight +=
            reduce_weight_in_blocks(&step->inner[inner].body, weights->inner_bodies[inner], terms);
    if (step->kind == STEP_BROADCAST)
        weight += weights->broadcast + STORE_INSTRUCTIONS;
    return launch->lanes * launch->run * weight;
}

// For as many rows as there are lanes, which take about one exchange each.
static double turn_cost(const struct launch *launch, const struct rates *rates,
                        const struct tile *tile, bool has_lone_element)
{
    int exchange = reduce_takes_plain_moments(launch)
                       ? MOMENTS_INSTRUCTIONS
                       : EXCHANGE_INSTRUCTIONS + row_combining_weight(launch->step);
    double row = row_folds_cost(launch, rates, tile, terms_at_once(launch)) +
                 reduce_finish_cost(launch, rates) +
                 launch->lanes * instruction_cost(launch, rates, exchange);
    // What a row's last vector reads of the next row is read only once.
    const struct group *folded = &launch->groups[1];
    int64_t length = group_size(folded), shared = smaller(folded->width - length, length);
    row -= (double)shared * access_cost(launch, rates, folded, launch->early_tensors);
    if (launch->step->kind == STEP_BROADCAST)
        row += row_broadcast_cost(launch, rates, tile);
    if (has_lone_element)
        row += rates->load * __builtin_popcount(reduce_broadcast_tensors(launch->step));
    return launch->lanes * row + locate_cost(launch, rates, &launch->groups[0]);
}

bool arrange_rows_together(const struct step *step, const struct capabilities *capabilities,
                           struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    int64_t length = step_size(step, true),
            vectors = divide_up(length, capabilities->subgroup_size);
    if (vectors < 1 || vectors > arrangement->tile->run)
        return false;
    struct launch *launch =
        arrangement_add(arrangement, step, capabilities, "lavapipe/rows_together.comp");
    launch->run = (int)vectors;
    launch->unrolled = unrolled_instructions(launch);
    int leader = step_largest_tensor(step, reduce_body_tensors(step));
    struct group *kept = launch_add_axes(launch, step, false, leader),
                 *folded = launch_add_axes(launch, step, true, leader);
    if (folded->rank > 1 || launch->unrolled > rates->code_limit)
        return false;
    unsigned in_rows = reduce_body_tensors(step) | reduce_broadcast_tensors(step);
    launch_choose_runs(launch, folded, in_rows);
    kept->width = launch->lanes;
    launch_choose_access(launch, kept, ~in_rows);
    launch_define(launch, "WHOLE_RUNS", launch_has_whole_runs(launch, kept));
    struct row_tail row = {length, launch->run, (int)(length / launch->lanes)};
    bool has_lone_element = row_define_blocks(launch, 0, row, true);
    bool is_moved = !launch_has_whole_runs(launch, kept);
    if (step->kind == STEP_BROADCAST && row.whole > 0 && kept->axes[0].extent >= kept->width &&
        launch_go_straight(launch, capabilities, row_alignment(launch, has_lone_element),
                           is_moved) &&
        is_moved)
        launch->word_tensors &= in_rows;
    launch_view_runs(launch, capabilities, step->kind == STEP_BROADCAST ? folded : kept);
    launch_define(launch, "WRITTEN", (int)divide_up(length - has_lone_element, launch->lanes));
    arrangement->fold_limit = folded->width;

    int64_t turns = launch->workgroups = group_pieces(kept);
    launch_take_turns(launch, capabilities, length * launch->lanes);
    launch_set_cost(launch, capabilities,
                    (double)turns * turn_cost(launch, rates, arrangement->tile, has_lone_element),
                    0);
    return true;
}
