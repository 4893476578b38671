// Arranges a step for reduce_columns.comp or reduce_rows.comp.
#include "shaders/kernels/arrange.h"

#include <math.h>

// An accumulator takes at most BLOCKS blocks of about BLOCK elements; longer folds take several
// passes. Summing equal numbers is the worst common case, and in f32 this keeps it within 5e-7 per
// pass.
enum { BLOCK = 16, BLOCKS = 32 };
// A block is folded in so many independent parts.
enum { CHAINS = 4 };

// The share of a load's cost that finding its element in the cache saves.
#define CACHE_SAVING 0.75

// Those that a step's broadcast reads or writes.
static unsigned broadcast_tensors(const struct step *step)
{
    return step->kind == STEP_BROADCAST ? 1U | formula_tensors(&step->broadcast) : 0;
}

static unsigned body_tensors(const struct step *step)
{
    unsigned tensors = formula_tensors(&step->body);
    for (int inner = 0; inner < step->inner_count; inner++)
        tensors |= formula_tensors(&step->inner[inner].body);
    return tensors;
}

static int depth_of(const struct arrangement *arrangement)
{
    return (int)larger(arrangement->tile->depth, 1);
}

// Whether a short fold down columns does without loops. LLVM then puts off each total's work until
// its store, for which the operands of a long run have to wait on the stack.
static bool may_have_one_block(const struct arrangement *arrangement)
{
    enum { LONGEST_RUN = 8 };
    return loading_of(arrangement->kernel->loads)->lanes_share_runs &&
           arrangement->tile->run <= LONGEST_RUN;
}

// A fold that is a little longer than the tile's depth, as that of a 3 × 3 window is, would waste
// most of a second trip, and where the lanes share a run a shorter one would load in vain.
static int depth_for_columns(const struct arrangement *arrangement, int64_t fold_size)
{
    int depth = depth_of(arrangement);
    bool is_exact =
        fold_size == depth + 1 || (may_have_one_block(arrangement) && fold_size <= depth);
    return is_exact && depth > 1 ? (int)larger(fold_size, 1) : depth;
}

// Whether the body has runs along the tensor's fastest kept axis: each of its tensors is contiguous
// there, or stays the same.
static bool leads_runs(const struct step *step, int tensor)
{
    enum { LEAST_EXTENT = 8 };
    uint64_t folded = 0;
    for (int index = 0; index < step->axis_count; index++)
        folded |= (uint64_t)step->axes[index].is_folded << index;
    int axis = fastest_other_axis(step, tensor, folded);
    unsigned body = body_tensors(step);
    bool leads = axis >= 0 && body >> tensor & 1 && step->axes[axis].extent >= LEAST_EXTENT;
    for (int other = 1; leads && other < step->tensor_count; other++)
        leads = !(body >> other & 1) || !tensor_has_memory(&step->tensors[other]) ||
                magnitude(step->axes[axis].strides[other]) <= 1;
    return leads;
}

// In `sum[j](w * (a - b))` the largest tensor, w, lacks the only axis along which all have runs.
// Two tensors that disagree so are a contraction, which has other kernels.
static int leader_of_columns(const struct step *step)
{
    int largest = step_largest_tensor(step, body_tensors(step));
    if (__builtin_popcount(body_tensors(step)) < 3 || leads_runs(step, largest))
        return largest;
    for (int tensor = 1; tensor < step->tensor_count; tensor++)
        if (leads_runs(step, tensor))
            return tensor;
    return largest;
}

static int element_weight(const struct weights *weights)
{
    return weights->body + weights->finish + weights->broadcast + weights->inner_bodies[0] +
           weights->inner_bodies[1];
}

// Starts the launch that both templates take: the kept axes, then the folded ones, in the
// order of the `leader` and of the largest input. Returns null if the formula is too long to
// unroll.
static struct launch *start(const struct step *step, const struct capabilities *capabilities,
                            struct arrangement *arrangement, const char *template_name, int depth,
                            int leader)
{
    struct launch *launch = arrangement_add(arrangement, step, capabilities, template_name);
    int weight = element_weight(&arrangement->weights);
    int unrolled = launch->run * depth;
    if (unrolled > 1 && weight * unrolled > rates_of(capabilities)->code_limit)
        return NULL;
    launch_add_axes(launch, step, false, leader);
    launch_add_axes(launch, step, true, step_largest_tensor(step, body_tensors(step)));
    launch_define(launch, "DEPTH", depth);
    return launch;
}

// Whether the step folds moments, and only of elements that are cheap to compute twice.
static bool takes_plain_moments(const struct launch *launch)
{
    enum { LIGHT_WEIGHT = 12 };
    const struct step *step = launch->step;
    bool has_moments = false, are_light = true;
    for (enum region region = 0; region <= REGION_BODY; region += 2) {
        const struct formula *body = &step->regions[region];
        if (body->count == 0 || formula_root(body)->function != FUNCTION_LONE_MOMENTS)
            continue;
        struct node folding = {NODE_FUNCTION, formula_root(body)->type, FUNCTION_ADD_MOMENTS};
        int weight =
            region == REGION_BODY ? launch->weights.body : launch->weights.inner_bodies[region / 2];
        has_moments = true;
        are_light &= weight - node_weight(&folding, true) <= LIGHT_WEIGHT;
    }
    return launch->lanes > 1 && has_moments && are_light;
}

// Moments are taken of so many `terms` at a time, and only then combined, which is a long chain.
static int weight_in_blocks(const struct formula *body, int weight, int terms)
{
    enum { TERM_WEIGHT = 8, CHAINED = 3 };
    int combining = functions[FUNCTION_ADD_MOMENTS].weight;
    return formula_root(body)->function == FUNCTION_LONE_MOMENTS && terms > CHAINED
               ? weight - combining + TERM_WEIGHT + CHAINED * combining / terms
               : weight;
}

// For one team to go through one run along `along`, with a formula of this weight.
static double run_cost(const struct launch *launch, const struct rates *rates,
                       const struct group *along, unsigned tensors, int weight)
{
    double element =
        access_cost(launch, rates, along, tensors) + instruction_cost(launch, rates, weight);
    return (double)along->width * element + locate_cost(launch, rates, &launch->groups[1]);
}

static double finish_cost(const struct launch *launch, const struct rates *rates)
{
    unsigned others = body_tensors(launch->step) | broadcast_tensors(launch->step);
    return access_cost(launch, rates, &launch->groups[0], ~others) +
           instruction_cost(launch, rates, launch->weights.finish + launch->weights.inner_finishes);
}

// Those of the `tensors` that an earlier pass over the row has read.
static unsigned reread_tensors(const struct step *step, unsigned tensors)
{
    unsigned reread = 0, earlier = body_tensors(step) & ~tensors;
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
    return run_cost(launch, rates, along, tensors, weight) -
           (double)along->width * cached * CACHE_SAVING *
               access_cost(launch, rates, along, reread_tensors(launch->step, tensors));
}

// A CPU fetches ahead only along a few series of neighbouring addresses, so where it walks down a
// matrix that its caches do not hold, it waits at the start of each row's run.
static double restart_cost(const struct launch *launch)
{
    enum { CACHED_BYTES = 8 << 20, NEAR_BYTES = 512, SERIES = 32, RESTART_NANOSECONDS = 10 };
    const struct step *step = launch->step;
    if (launch->lanes == 1 || group_size(&launch->groups[1]) <= SERIES)
        return 0;
    double cost = 0;
    for (int tensor = 1; tensor < step->tensor_count; tensor++) {
        int64_t bytes = type_facts[step->tensors[tensor].type].bytes;
        if (launch->early_tensors >> tensor & 1 && tensor_has_memory(&step->tensors[tensor]) &&
            step_tensor_size(step, tensor) > CACHED_BYTES / bytes &&
            magnitude(launch->groups[1].axes[0].strides[tensor]) > NEAR_BYTES / bytes)
            cost += RESTART_NANOSECONDS;
    }
    return cost;
}

// Where the lanes share a run, a workgroup takes longer to start than a few elements to fold. So it
// does the work of several in turn, each of which has so many `elements`.
static void take_turns(struct launch *launch, const struct capabilities *capabilities,
                       int64_t elements)
{
    enum { WORKGROUP_ELEMENTS = 4096, WORKGROUPS_PER_UNIT = 8 };
    launch_define(launch, "TAKES_TURNS", launch->lanes > 1);
    if (launch->lanes == 1)
        return;
    int64_t turns =
        larger(smaller(WORKGROUP_ELEMENTS / larger(elements, 1),
                       launch->workgroups / WORKGROUPS_PER_UNIT / capabilities->compute_units),
               1);
    launch->numbers[0] = (uint32_t)turns;
    launch->workgroups = divide_up(launch->workgroups, turns);
}

static bool arrange_columns_as(const struct step *step, const struct capabilities *capabilities,
                               bool skips_short_axes, struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    int depth = depth_for_columns(arrangement, step_size(step, true));
    struct launch *launch = start(step, capabilities, arrangement, "reduce_columns.comp", depth,
                                  leader_of_columns(step));
    if (!launch)
        return false;
    // The longest run of texels is for narrow elements, where it is still one line of the cache.
    enum { LONG_RUN = 32 };
    int input = step_largest_tensor(step, launch->early_tensors);
    if (launch->loading->reads_texels && launch->run >= LONG_RUN &&
        launch->run * type_facts[step->tensors[input].type].bytes > CACHE_LINE_BYTES)
        return false;
    struct group *kept = &launch->groups[0];
    if (skips_short_axes && !group_skip_short_axes(kept))
        return false;
    launch_choose_runs(launch, kept, ALL_TENSORS);
    launch_define(launch, "BLOCK", BLOCK);

    int64_t fold_size = group_size(&launch->groups[1]);
    launch_define(launch, "WHOLE_DEPTHS", launch->lanes > 1 && fold_size % depth == 0);
    launch_define(launch, "ONE_BLOCK", may_have_one_block(arrangement) && fold_size <= depth);
    launch_define(launch, "WHOLE_RUNS", launch_has_whole_runs(launch, kept));
    launch_define(launch, "PLAIN_MOMENTS", depth > 1 && takes_plain_moments(launch));
    arrangement->fold_limit = (int64_t)BLOCK * BLOCKS;
    int64_t parts = divide_up(fold_size, arrangement->fold_limit);
    double pieces = launch_deal_columns(launch, kept, parts);
    double piece = (double)round_up(fold_size, depth) *
                       (run_cost(launch, rates, kept, launch->early_tensors,
                                 weight_in_blocks(&step->body, launch->weights.body, depth)) +
                        restart_cost(launch)) +
                   (double)kept->width * finish_cost(launch, rates);
    take_turns(launch, capabilities, saturating_product(fold_size, kept->width));
    // On a GPU this fold is split into far shorter parts than other kernels' are.
    launch_set_cost(launch, capabilities, pieces * piece,
                    fold_size * (launch->loading == &vector_loading ? BLOCK : 1));
    return true;
}

bool arrange_reduce_columns(const struct step *step, const struct capabilities *capabilities,
                            struct arrangement *arrangement)
{
    return arrange_best_lead(step, capabilities, arrangement, arrange_columns_as);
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
        launch->word_tensors &= ~broadcast_tensors(step);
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
    bool has_tail = launch->lanes > 1 && rest > 0 && folded->rank == 1 &&
                    group_size(&launch->groups[0]) >= LARGE_ELEMENTS / lead &&
                    2.0 * element_weight(&launch->weights) * launch->run <= rates->code_limit;
    struct tail tail = has_tail ? tail_for(launch, rest) : (struct tail){0};
    int64_t trips = divide_up(group_pieces(folded), block) - has_tail;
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

bool arrange_reduce_rows(const struct step *step, const struct capabilities *capabilities,
                         struct arrangement *arrangement)
{
    const struct rates *rates = rates_of(capabilities);
    struct launch *launch =
        start(step, capabilities, arrangement, "reduce_rows.comp", depth_of(arrangement),
              step_largest_tensor(step, body_tensors(step)));
    if (!launch)
        return false;
    if (arrangement->tile->threads * total_bytes(step) > capabilities->max_shared_bytes)
        return false;
    struct group *folded = &launch->groups[1];
    bool broadcasts = step->kind == STEP_BROADCAST;
    bool are_neighbours = arrangement->tile->rows_are_neighbours;
    launch_choose_runs(launch, folded, body_tensors(step) | broadcast_tensors(step));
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
    int64_t block = teams * depth_of(arrangement);
    arrangement->fold_limit = block * BLOCKS * smaller(folded->width, folded->axes[0].extent);
    // A CPU's core has no other threads to hide the time from one addition to the next.
    launch_define(launch, "CHAINS", launch->lanes > 1 && launch->run >= 4 * CHAINS ? CHAINS : 1);
    double pieces = cut_rows(launch, rates, block);
    launch_define(launch, "PLAIN_MOMENTS", takes_plain_moments(launch));
    launch->numbers[1] = launch->lanes > 1 ? (uint32_t)fold_size : 0;
    // A fold that cannot be split has a third level of blocks where it needs one.
    bool is_long = step_needs_whole_rows(step) && fold_size > arrangement->fold_limit;
    launch_define(launch, "LONG_BLOCK", is_long ? BLOCKS : 0);
    arrangement->fold_limit *= is_long ? BLOCKS : 1;

    double combining = (double)(teams * launch->lanes) *
                       (finish_cost(launch, rates) + rates->load * (1 + step->inner_count));
    int terms = launch->run * depth_of(arrangement);
    double folding = pass_cost(launch, rates, arrangement->tile, launch->early_tensors,
                               weight_in_blocks(&step->body, launch->weights.body, terms));
    for (int inner = 0; inner < step->inner_count; inner++)
        folding += pass_cost(
            launch, rates, arrangement->tile, formula_tensors(&step->inner[inner].body),
            weight_in_blocks(&step->inner[inner].body, launch->weights.inner_bodies[inner], terms));
    double row = pieces * folding / tile_speed(arrangement->tile);
    if (broadcasts)
        row += fmin(pieces, (double)round_up(group_pieces(folded), teams)) *
               pass_cost(launch, rates, arrangement->tile, broadcast_tensors(step),
                         launch->weights.broadcast);
    double row_count = (double)(launch->workgroups * rows);
    row += trips_cost(launch, divide_up(group_pieces(folded), block));
    take_turns(launch, capabilities, fold_size);
    launch_set_cost(launch, capabilities, row_count * (row + combining),
                    step_needs_whole_rows(step) ? 0 : fold_size);
    if (fold_size > arrangement->fold_limit)
        launch->cost += rates->further_launch;
    return true;
}
