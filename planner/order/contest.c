// The long search. Annealing seldom changes a large tree's outline, so many starts are cooled
// briefly, and the better half goes on to a round that is twice as long. Each contender has its own
// random numbers, so without a deadline the winner is the same on any number of cores.
#include "planner/order/search.h"
#include "planner/workers.h"
#include "runtime/clock.h"
#include "runtime/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    FINALISTS = 2, // or with a deadline, one for each core
    MOST_HALVINGS = 6,
    // For a first round that tells good starts from bad ones.
    LEAST_SWEEPS = 500,
    LEAST_SLICED_SWEEPS = 2000,
    MOST_MOVES_PER_TERM = 500000,
    MOVES_WORTH_A_THREAD = 200000,
};

#define MOST_MOVES 1.5e8 // without an effort: about seven seconds of one core
#define LEAST_WORK_PER_TERM (5 * WORK_PER_LAUNCH) // with less, launches take the time in any order
#define MOVES_PER_SECOND 2e7                      // of one core, until there is a measured rate
#define NEGLIGIBLE_SHARE 1e-3   // of the cost, for all steps that simplifying settles
#define UNSLICED_SHARE 0.25     // of the search, where slicing seems to be needed
#define WIDEST_SLICEABLE 0x1p50 // times the confines: a wider order is beyond SLICING_MAX_LABELS

struct contest {
    struct arena arena;
    struct network network; // without its confines until the order has to be sliced
    const struct confines *confines;
    uint64_t random;
    double start, seconds, rate; // of a timed search
    double cost;                 // of the best order so far, which is the following
    struct pair *pairs;
    struct cuts *cuts;

    struct core core;
    struct contender *contenders;
    double moves, deadline; // of each, in the round in hand
};

static double counted_moves(const struct contest *contest, double cost)
{
    double terms = contest->network.term_count;
    return fmax(fmin(cost * MOVES_PER_MULTIPLY_ADD, fmin(MOST_MOVES, terms * MOST_MOVES_PER_TERM)),
                contest->network.confines ? terms * LEAST_SLICED_SWEEPS : terms * LEAST_SWEEPS);
}

static vke_status run_contender(void *context, int index, struct watch *watch)
{
    struct contest *contest = context;
    struct network network = contest->core.network;
    network.watch = watch;
    return cool(&network, contest->moves, contest->deadline, &contest->contenders[index]);
}

static int compare_contenders(const void *left, const void *right)
{
    const struct contender *first = left, *second = right;
    if (first->cost != second->cost)
        return first->cost < second->cost ? -1 : 1;
    return (first->random > second->random) - (first->random < second->random);
}

// `share` is the round's part of the whole search, and `rounds` counts it and those that follow.
static vke_status hold_round(struct contest *contest, int count, double share, int rounds)
{
    double start = seconds_now();
    double moves =
        contest->seconds > 0
            ? fmax(contest->deadline - start, 0) * contest->rate / rounds
            : share * counted_moves(contest, fmin(contest->cost, contest->contenders[0].cost));
    contest->moves = moves / count;
    TRY(workers_do(&(struct jobs){count, run_contender, contest,
                                  contest->moves < MOVES_WORTH_A_THREAD, contest->network.watch,
                                  share}));
    contest->rate = moves / (seconds_now() - start + 1e-6);
    qsort(contest->contenders, (size_t)count, sizeof *contest->contenders, compare_contenders);
    return VKE_OK;
}

// The first goes on from the best order so far.
static vke_status enter_contenders(struct contest *contest, int count)
{
    static const enum start starts[] = {START_PAIRS,     START_SWEEP, START_PARTITION,
                                        START_SWEEP,     START_SWEEP, START_ELIMINATION,
                                        START_PARTITION, START_SWEEP};
    const struct core *core = &contest->core;
    TRY(ARENA_NEW(&contest->arena, contest->contenders, count));
    for (int index = 0; index < count; index++) {
        struct contender *own = &contest->contenders[index];
        own->start = index == 0   ? START_KNOWN
                     : index == 2 ? START_WRITTEN
                                  : starts[index % COUNT_OF(starts)];
        own->cost = INFINITY;
        own->random = random_next(&contest->random);
        TRY(ARENA_NEW(&contest->arena, own->pairs, core->network.term_count - 1));
    }
    struct cuts *cuts = &contest->contenders[0].cuts;
    for (int label = 0; label < core->network.label_count; label++)
        for (int index = 0; index < contest->cuts->count; index++)
            if (contest->cuts->each[index].label == core->labels[label])
                cuts->each[cuts->count++] =
                    (struct sliced_label){label, contest->cuts->each[index].piece};
    return core_project(&contest->arena, core, contest->pairs, contest->contenders[0].pairs);
}

// The terms that the core has settled cost something too, so an unsliced winner may yet be worse.
static vke_status take_winner(struct contest *contest)
{
    const struct contender *winner = &contest->contenders[0];
    struct order order;
    if (isinf(winner->cost))
        return VKE_OK;
    TRY(order_allocate(&contest->arena, contest->network.term_count, &order));
    core_expand(&contest->core, winner->pairs, order.pairs);
    TRY(order_measure(&contest->network, &order));
    if (!contest->network.confines && !(order.cost < contest->cost))
        return VKE_OK;
    contest->cost = order.cost;
    *contest->cuts = winner->cuts;
    for (int index = 0; index < winner->cuts.count; index++)
        contest->cuts->each[index].label = contest->core.labels[winner->cuts.each[index].label];
    return order_put_in_sequence(&contest->arena, contest->network.term_count, &order,
                                 contest->pairs, &(double){0});
}

// Takes the search from one fraction of its length to another.
static vke_status hold_contest(struct contest *contest, double from, double to)
{
    bool is_timed = contest->seconds > 0;
    contest->deadline = is_timed ? contest->start + to * contest->seconds : 0;
    double moves = (to - from) * (is_timed ? contest->seconds * contest->rate
                                           : counted_moves(contest, contest->cost));
    if (!is_timed && !contest->network.confines &&
        contest->cost < contest->network.term_count * LEAST_WORK_PER_TERM)
        return VKE_OK;
    TRY(core_create(&contest->arena, &contest->network,
                    NEGLIGIBLE_SHARE * contest->cost / contest->network.term_count +
                        (contest->network.confines ? WORK_PER_LAUNCH : 0),
                    &contest->core));
    if (!tree_fits(&contest->core.network))
        return VKE_OK;
    double least = (double)contest->core.network.term_count *
                   (contest->network.confines ? LEAST_SLICED_SWEEPS : LEAST_SWEEPS);
    int rounds = 1, count = is_timed ? (int)larger(FINALISTS, workers_available()) : FINALISTS;
    for (; rounds <= MOST_HALVINGS && moves / (rounds + 1) / (2 * count) >= least; rounds++)
        count *= 2;
    TRY(enter_contenders(contest, count));
    for (int left = rounds; left > 0; left--, count /= 2)
        TRY(hold_round(contest, count, (to - from) / rounds, left));
    return take_winner(contest);
}

// By how many times the best order, unsliced, is beyond the confines. Also finds its cost.
static vke_status measure_excess(struct contest *contest, double *excess)
{
    const struct confines *confines = contest->confines;
    int count = contest->network.term_count;
    struct order order;
    double peak = 0;
    TRY(order_allocate(&contest->arena, count, &order));
    memcpy(order.pairs, contest->pairs, (size_t)(count - 1) * sizeof *order.pairs);
    TRY(order_measure(&contest->network, &order));
    TRY(order_put_in_sequence(&contest->arena, count, &order, contest->pairs, &peak));
    contest->cost = order.cost;
    *excess = confines ? fmax((peak - order.sizes[2 * count - 2]) / confines->alive,
                              (double)confines->min_slices)
                       : 0;
    for (int node = count; confines && node < 2 * count - 1; node++)
        *excess = fmax(*excess, order.sizes[node] / confines->largest);
    return VKE_OK;
}

// A better order may need no slicing, and is a better start if it does.
static vke_status improve(struct contest *contest)
{
    double excess = 0, done = 0;
    TRY(measure_excess(contest, &excess));
    if (contest->cuts->count == 0) {
        done = excess > 1 ? UNSLICED_SHARE : 1;
        TRY(hold_contest(contest, 0, done));
        TRY(measure_excess(contest, &excess));
    }
    if (excess > 1 && excess < WIDEST_SLICEABLE)
        contest->network.confines = contest->confines;
    else if (done == 1 || contest->cuts->count > 0)
        return VKE_OK;
    // Should the cheaper order have turned out wider, there is no time left to slice it in.
    contest->seconds *= done < 1;
    return hold_contest(contest, done < 1 ? done : 1 - UNSLICED_SHARE, 1);
}

vke_status order_improve(const struct network *network, const struct effort *effort,
                         struct pair *pairs, struct cuts *cuts)
{
    struct contest contest = {.network = *network,
                              network->confines,
                              effort->seed,
                              seconds_now(),
                              effort->seconds,
                              MOVES_PER_SECOND * workers_available(),
                              .pairs = pairs,
                              cuts};
    contest.network.confines = NULL;
    // A timed search follows a counted one, which it is not to repeat.
    contest.random += effort->seconds > 0 ? 1ULL << 63 : 0;
    vke_status status = improve(&contest);
    if (network->watch)
        network->watch->fraction = 0;
    arena_free(&contest.arena);
    return status;
}
