#include "shaders/kernels/row_passes.h"

#include "shaders/kernels/lavapipe/result_view.h"

#include <math.h>

// Rows of odd length can be stored in pairs too, from their first or their second element on. That
// leaves one at the other end. `rest` is the length of their tail.
static bool pair_odd_rows(struct launch *launch, int64_t rest)
{
    const struct step *step = launch->step;
    int bytes = type_facts[step->tensors[0].type].bytes;
    bool pairs = step->kind == STEP_BROADCAST && rest > 1 && rest % 2 == 1 &&
                 launch->groups[1].axes[0].strides[0] == 1 && (bytes == 2 || bytes == 4);
    launch_define(launch, "PAIRS_ODD_ROWS", pairs);
    if (pairs) {
        launch->access[0] = RUN_WIDE;
        launch->word_tensors &= ~reduce_broadcast_tensors(step);
    }
    return pairs;
}

bool row_define_blocks(struct launch *launch, int64_t trips, struct row_tail tail, bool are_whole)
{
    enum { MANY_TRIPS = 2 };
    launch_define(launch, "BROADCASTS", launch->step->kind == STEP_BROADCAST);
    launch_define(launch, "MANY_TRIPS", MANY_TRIPS);
    launch_define(launch, "TRIPS",
                  launch->lanes > 1 ? (int)smaller(trips, MANY_TRIPS) : MANY_TRIPS);
    launch_define(launch, "TAIL", tail.vectors);
    launch_define(launch, "WHOLE_OF_TAIL", tail.whole);
    launch_define(launch, "WHOLE_BLOCKS", are_whole);
    launch_define(launch, "PLAIN_MOMENTS", reduce_takes_plain_moments(launch));
    launch->numbers[1] = launch->lanes > 1 ? (uint32_t)group_size(&launch->groups[1]) : 0;
    return pair_odd_rows(launch, tail.elements);
}

int row_alignment(const struct launch *launch, bool pairs_odd_rows)
{
    return pairs_odd_rows ? 2 * type_facts[launch->step->tensors[0].type].bytes
                          : launch_alignment(launch, &launch->groups[1]);
}

// The share of a load's cost that finding its element in the cache saves.
#define CACHE_SAVING 0.75

// Those of a pass's tensors that an earlier one has read.
static unsigned reread_tensors(const struct step *step, enum region pass)
{
    unsigned earlier = 0;
    for (enum region region = 0; region < pass; region += 2)
        earlier |= formula_tensors(&step->regions[region]);
    return earlier & formula_tensors(&step->regions[pass]);
}

// For one team to go through one run of a row, of which earlier passes have left some in the cache.
// More threads to a row mean fewer rows under way at once, and so more of each there.
static double pass_cost(const struct launch *launch, const struct rates *rates,
                        const struct tile *tile, enum region pass, int weight)
{
    unsigned tensors = formula_tensors(&launch->step->regions[pass]) | (pass == REGION_BROADCAST);
    const struct group *along = &launch->groups[tile->rows_are_neighbours ? 0 : 1];
    double row_bytes =
        (double)group_size(&launch->groups[1]) * type_facts[launch->step->tensors[1].type].bytes;
    double row_threads = launch->threads / fmax(tile->rows, 1);
    double cached = fmin(row_threads * rates->reread_bytes / row_bytes, 1);
    return reduce_run_cost(launch, rates, along, tensors, weight) -
           (double)along->width * cached * CACHE_SAVING *
               access_cost(launch, rates, along, reread_tensors(launch->step, pass));
}

double row_folds_cost(const struct launch *launch, const struct rates *rates,
                      const struct tile *tile, int terms)
{
    const struct step *step = launch->step;
    double cost = pass_cost(launch, rates, tile, REGION_BODY,
                            reduce_weight_in_blocks(&step->body, launch->weights.body, terms));
    for (int inner = 0; inner < step->inner_count; inner++)
        cost += pass_cost(launch, rates, tile, 2 * inner,
                          reduce_weight_in_blocks(&step->inner[inner].body,
                                                  launch->weights.inner_bodies[inner], terms));
    return cost;
}

double row_broadcast_cost(const struct launch *launch, const struct rates *rates,
                          const struct tile *tile)
{
    return pass_cost(launch, rates, tile, REGION_BROADCAST, launch->weights.broadcast);
}

int row_combining_weight(const struct step *step)
{
    int weight = 0;
    for (int fold = 0; fold <= step->inner_count; fold++) {
        bool is_inner = fold < step->inner_count;
        struct node combining = {
            NODE_REDUCTION, (is_inner ? &step->inner[fold].finish : &step->finish)->nodes[0].type,
            .reduction = is_inner ? step->inner_folds[fold] : step->fold};
        weight += node_weight(&combining, true);
    }
    return weight;
}
