// Arranges a step for reduce_rows.comp.
#include "shaders/kernels/lavapipe/result_view.h"
#include "shaders/kernels/row_passes.h"

#include <math.h>

// A block is folded in so many independent parts.
enum { CHAINS = 4 };

// Of one total of each fold, which each thread has room for in shared memory.
static int64_t total_bytes(const struct step *step)
{
    int64_t bytes = type_facts[step->finish.nodes[0].type].bytes;
    for (int inner = 0; inner < step->inner_count; inner++)
        bytes += type_facts[step->inner[inner].finish.nodes[0].type].bytes;
    return bytes;
}

// The counts of its vectors are few, so that rows whose length varies from call to call share their
// shaders.
static struct row_tail tail_for(const struct launch *launch, int64_t rest)
{
    enum { GRANULE = 4 };
    int64_t vectors = divide_up(rest, launch->lanes), granule = vectors > GRANULE ? GRANULE : 1;
    vectors = round_up(vectors, granule);
    return (struct row_tail){rest, (int)vectors,
                             (int)(rest == vectors * launch->lanes ? vectors : vectors - granule)};
}

// A straight launch has code for each of a row's vectors, and only many rows repay its compiling.
static bool unrolls_broadcast(const struct launch *launch, const struct rates *rates,
                              double vectors)
{
    enum { ROWS_PER_VECTOR = 4, STRAIGHT_STORE_INSTRUCTIONS = 4 };
    return launch->step->kind == STEP_BROADCAST &&
           vectors * ROWS_PER_VECTOR <= (double)group_size(&launch->groups[0]) &&
           vectors * (launch->weights.broadcast + STRAIGHT_STORE_INSTRUCTIONS) <= rates->code_limit;
}

// Where the lanes share a run, a row of one block has no loops, and the end of a large step's rows
// is code of its own, so that nothing else is masked. `block` counts pieces. Returns how many are
// paid for.
static double cut_rows(struct launch *launch, const struct capabilities *capabilities,
                       int64_t block)
{
    enum { LARGE_ELEMENTS = 1 << 18 }; // which are worth more shaders
    const struct rates *rates = rates_of(capabilities);
    const struct group *folded = &launch->groups[1];
    int64_t lead = folded->axes[0].extent, rest = lead % (block * folded->width);
    bool has_tail =
        launch->lanes > 1 && rest > 0 && folded->rank == 1 &&
        group_size(&launch->groups[0]) >= LARGE_ELEMENTS / lead &&
        2.0 * reduce_element_weight(&launch->weights) * launch->run <= rates->code_limit;
    struct row_tail tail = has_tail ? tail_for(launch, rest) : (struct row_tail){0};
    int64_t trips = divide_up(group_pieces(folded), block) - has_tail;
    bool are_whole =
        launch->loading != &texel_loading && !folded->is_peeled && (rest == 0 || has_tail);
    bool pairs_odd_rows = row_define_blocks(launch, trips, tail, are_whole);
    double pieces = (double)(trips * block) + (double)tail.vectors / launch->run;
    if (are_whole && unrolls_broadcast(launch, rates, pieces * launch->run) &&
        launch_go_straight(launch, capabilities, row_alignment(launch, pairs_odd_rows), false))
        launch_define(launch, "WRITTEN_BLOCKS", (int)trips);
    return pieces;
}

// What the loops over one row cost a CPU, beyond their work. A broadcast's is left out, as a map's
// is: no trip of those waits for the one before.
static double trips_cost(const struct launch *launch, int64_t trips)
{
    enum { TRIP_NANOSECONDS = 7 };
    int passes = 1 + launch->step->inner_count;
    return launch->lanes > 1 && trips > 1 ? (double)trips * passes * TRIP_NANOSECONDS : 0;
}

// For each invocation of a row to combine its totals with the others'. The lanes of a CPU do so by
// exchanges that each wait for the last.
static double exchange_cost(const struct launch *launch, const struct rates *rates)
{
    return fmax(rates->load * (1 + launch->step->inner_count),
                __builtin_ctz((unsigned)launch->lanes) *
                    instruction_cost(launch, rates, row_combining_weight(launch->step)));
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
    launch_choose_table_runs(launch, folded);
    launch_define(launch, "SHUFFLES",
                  !are_neighbours && capabilities->subgroup_shuffle &&
                      capabilities->full_subgroups &&
                      launch->threads % capabilities->subgroup_size == 0);
    launch_define(launch, "ONE_SUBGROUP", arrangement->tile->threads == 0);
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
    launch_define(launch, "VECTORS_IN_TURN",
                  (int)smaller(launch_vectors_in_turn(launch), launch->run));
    double pieces = cut_rows(launch, capabilities, block);
    if (broadcasts)
        launch_view_runs(launch, capabilities, folded);
    // A fold that cannot be split has a third level of blocks where it needs one.
    bool is_long = step_needs_whole_rows(step) && fold_size > arrangement->fold_limit;
    launch_define(launch, "LONG_BLOCK", is_long ? BLOCKS : 0);
    arrangement->fold_limit *= is_long ? BLOCKS : 1;

    double combining = (double)(teams * launch->lanes) *
                       (reduce_finish_cost(launch, rates) + exchange_cost(launch, rates));
    double locating = locate_cost(launch, rates, folded);
    double row =
        pieces *
        (row_folds_cost(launch, rates, arrangement->tile, launch->run * reduce_depth(arrangement)) +
         (1 + step->inner_count) * locating) /
        tile_speed(arrangement->tile);
    if (broadcasts)
        row += fmin(pieces, (double)round_up(group_pieces(folded), teams)) *
               (row_broadcast_cost(launch, rates, arrangement->tile) + locating);
    double row_count = (double)(launch->workgroups * rows);
    row += trips_cost(launch, divide_up(group_pieces(folded), block));
    launch_take_turns(launch, capabilities, fold_size);
    launch_set_cost(launch, capabilities, row_count * (row + combining),
                    step_needs_whole_rows(step) ? 0 : fold_size);
    if (fold_size > arrangement->fold_limit)
        launch->cost += rates->further_launch;
    return true;
}
