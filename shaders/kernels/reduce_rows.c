// Arranges a step for reduce_rows.comp.
#include "shaders/kernels/reduce.h"

#include <math.h>

// A block is folded in so many independent parts.
enum { CHAINS = 4 };

// The share of a load's cost that finding its element in the cache saves.
#define CACHE_SAVING 0.75

// Those of the `tensors` that an earlier pass over the row has read.
static unsigned reread_tensors(const struct step *step, unsigned tensors)
{
    unsigned reread = 0, earlier = reduce_body_tensors(step) & ~tensors;
    for (int tensor = 1; tensor < step->tensor_count; tensor++)
        for (int other = 1; other < tensor; other++)
            if (earlier >> other & 1 &&
                step->tensors[tensor].storage == step->tensors[other].storage &&
                step->tensors[tensor].offset == step->tensors[other].offset)
                reread |= 1U << tensor;
    return reread & tensors;
}

// For one team to go through one run of a row, of which earlier passes have left some in the cache.
// More threads to a row mean fewer rows under way at once, and so more of each there.
static double pass_cost(const struct launch *launch, const struct rates *rates,
                        const struct tile *tile, unsigned tensors, int weight)
{
    const struct group *along = &launch->groups[tile->rows_are_neighbours ? 0 : 1];
    double row_bytes =
        (double)group_size(&launch->groups[1]) * type_facts[launch->step->tensors[1].type].bytes;
    double row_threads = launch->threads / fmax(tile->rows, 1);
    double cached = fmin(row_threads * rates->cache_bytes / row_bytes, 1);
    return reduce_run_cost(launch, rates, along, tensors, weight) -
           (double)along->width * cached * CACHE_SAVING *
               access_cost(launch, rates, along, reread_tensors(launch->step, tensors));
}

// Of one total of each fold, which each thread has room for in shared memory.
static int64_t total_bytes(const struct step *step)
{
    int64_t bytes = type_facts[step->finish.nodes[0].type].bytes;
    for (int inner = 0; inner < step->inner_count; inner++)
        bytes += type_facts[step->inner[inner].finish.nodes[0].type].bytes;
    return bytes;
}

// Rows of odd length can be stored in pairs too, from their first or their second element on. That
// leaves one at the other end. `rest` is the length of their tail.
static void pair_odd_rows(struct launch *launch, int64_t rest)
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
}

// The vectors that a row's last block goes through, and how many of them are sure to be full. Their
// counts are few, so that rows whose length varies from call to call share their shaders.
struct tail {
    int vectors, whole;
};

static struct tail tail_for(const struct launch *launch, int64_t rest)
{
    enum { GRANULE = 4 };
    int64_t vectors = divide_up(rest, launch->lanes), granule = vectors > GRANULE ? GRANULE : 1;
    vectors = round_up(vectors, granule);
    return (struct tail){(int)vectors,
                         (int)(rest == vectors * launch->lanes ? vectors : vectors - granule)};
}

// Where the lanes share a run, a row of one block has no loops, and the end of a large step's rows
// is code of its own, so that nothing else is masked. `block` counts pieces. Returns how many are
// paid for.
static double cut_rows(struct launch *launch, const struct rates *rates, int64_t block)
{
    enum { MANY_TRIPS = 2, LARGE_ELEMENTS = 1 << 18 }; // which are worth more shaders
    const struct group *folded = &launch->groups[1];
    int64_t lead = folded->axes[0].extent, rest = lead % (block * folded->width);
    bool has_tail =
        launch->lanes > 1 && rest > 0 && folded->rank == 1 &&
        group_size(&launch->groups[0]) >= LARGE_ELEMENTS / lead &&
        2.0 * reduce_element_weight(&launch->weights) * launch->run <= rates->code_limit;
    struct tail tail = has_tail ? tail_for(launch, rest) : (struct tail){0};
    int64_t trips = divide_up(group_pieces(folded), block) - has_tail;
    launch_define(launch, "MANY_TRIPS", MANY_TRIPS);
    launch_define(launch, "TRIPS",
                  launch->lanes > 1 ? (int)smaller(trips, MANY_TRIPS) : MANY_TRIPS);
    launch_define(launch, "TAIL", tail.vectors);
    launch_define(launch, "WHOLE_OF_TAIL", tail.whole);
    launch_define(launch, "WHOLE_BLOCKS",
                  launch->loading != &texel_loading && !folded->is_peeled &&
                      (rest == 0 || has_tail));
    pair_odd_rows(launch, has_tail ? rest : 0);
    return (double)(trips * block) + (double)tail.vectors / launch->run;
}

// What the loops over one row cost a CPU, beyond their work.
static double trips_cost(const struct launch *launch, int64_t trips)
{
    enum { TRIP_NANOSECONDS = 7 };
    int passes = 1 + launch->step->inner_count + (launch->step->kind == STEP_BROADCAST);
    return launch->lanes > 1 && trips > 1 ? (double)trips * passes * TRIP_NANOSECONDS : 0;
}

// For each invocation of a row to combine its totals with the others'. The lanes of a CPU do so by
// exchanges that each wait for the last.
static double exchange_cost(const struct launch *launch, const struct rates *rates)
{
    const struct step *step = launch->step;
    int weight = 0;
    for (int fold = 0; fold <= step->inner_count; fold++) {
        bool is_inner = fold < step->inner_count;
        struct node combining = {
            NODE_REDUCTION, (is_inner ? &step->inner[fold].finish : &step->finish)->nodes[0].type,
            .reduction = is_inner ? step->inner_folds[fold] : step->fold};
        weight += node_weight(&combining, true);
    }
    return fmax(rates->load * (1 + step->inner_count),
                __builtin_ctz((unsigned)launch->lanes) * instruction_cost(launch, rates, weight));
}

bool arrange_reduce_rows(const struct step *step, const struct capabilities *capabilities,
                         struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    struct launch *launch =
        reduce_start(step, capabilities, arrangement, "reduce_rows.comp", reduce_depth(arrangement),
                     step_largest_tensor(step, reduce_body_tensors(step)));
    if (!launch)
        return false;
    if (arrangement->tile->threads * total_bytes(step) > capabilities->max_shared_bytes)
        return false;
    struct group *folded = &launch->groups[1];
    bool broadcasts = step->kind == STEP_BROADCAST;
    bool are_neighbours = arrangement->tile->rows_are_neighbours;
    launch_choose_runs(launch, folded, reduce_body_tensors(step) | reduce_broadcast_tensors(step));
    launch_define(launch, "SHUFFLES",
                  !are_neighbours && capabilities->subgroup_shuffle &&
                      capabilities->full_subgroups &&
                      launch->threads % capabilities->subgroup_size == 0);
    launch_define(launch, "ONE_SUBGROUP", arrangement->tile->threads == 0);
    launch_define(launch, "BROADCASTS", broadcasts);
    int rows = (int)larger(arrangement->tile->rows, 1);
    launch_define(launch, "ROWS", rows);
    launch_define(launch, "ROWS_ARE_NEIGHBOURS", are_neighbours);

    int64_t teams = launch->threads / launch->lanes / rows, fold_size = group_size(folded);
    launch->threads_along = (int)smaller(are_neighbours ? rows : teams, launch->loading->warp);
    launch->workgroups = divide_up(group_size(&launch->groups[0]), rows);
    int64_t block = teams * reduce_depth(arrangement);
    arrangement->fold_limit = block * BLOCKS * smaller(folded->width, folded->axes[0].extent);
    // A CPU's core has no other threads to hide the time from one addition to the next.
    launch_define(launch, "CHAINS", launch->lanes > 1 && launch->run >= 4 * CHAINS ? CHAINS : 1);
    double pieces = cut_rows(launch, rates, block);
    launch_define(launch, "PLAIN_MOMENTS", reduce_takes_plain_moments(launch));
    launch->numbers[1] = launch->lanes > 1 ? (uint32_t)fold_size : 0;
    // A fold that cannot be split has a third level of blocks where it needs one.
    bool is_long = step_needs_whole_rows(step) && fold_size > arrangement->fold_limit;
    launch_define(launch, "LONG_BLOCK", is_long ? BLOCKS : 0);
    arrangement->fold_limit *= is_long ? BLOCKS : 1;

    double combining = (double)(teams * launch->lanes) *
                       (reduce_finish_cost(launch, rates) + exchange_cost(launch, rates));
    int terms = launch->run * reduce_depth(arrangement);
    double folding = pass_cost(launch, rates, arrangement->tile, launch->early_tensors,
                               reduce_weight_in_blocks(&step->body, launch->weights.body, terms));
    for (int inner = 0; inner < step->inner_count; inner++)
        folding +=
            pass_cost(launch, rates, arrangement->tile, formula_tensors(&step->inner[inner].body),
                      reduce_weight_in_blocks(&step->inner[inner].body,
                                              launch->weights.inner_bodies[inner], terms));
    double row = pieces * folding / tile_speed(arrangement->tile);
    if (broadcasts)
        row += fmin(pieces, (double)round_up(group_pieces(folded), teams)) *
               pass_cost(launch, rates, arrangement->tile, reduce_broadcast_tensors(step),
                         launch->weights.broadcast);
    double row_count = (double)(launch->workgroups * rows);
    row += trips_cost(launch, divide_up(group_pieces(folded), block));
    reduce_take_turns(launch, capabilities, fold_size);
    launch_set_cost(launch, capabilities, row_count * (row + combining),
                    step_needs_whole_rows(step) ? 0 : fold_size);
    if (fold_size > arrangement->fold_limit)
        launch->cost += rates->further_launch;
    return true;
}
