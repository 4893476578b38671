// One contender's turn: a start if it has none, and then rotations, slides and swaps of sliced
// labels as it cools.
#include "planner/order/search.h"
#include "runtime/clock.h"

#include <string.h>

enum {
    MOVES_PER_TEMPERATURE = 2048, // at least, so that drawing its tolerances does not dominate
    SWEEPS_PER_TEMPERATURE = 4,   // likewise; each term is then offered about one slide
    SLIDE_COLDNESS = 4, // times that of rotations, as a slide is weighed against many more steps
    SWAP_COLDNESS = 16, // and a swap against all of them
    MOST_STARTS = 16,
};

#define STARTS_SHARE 0.15 // of the moves, for choosing among starts of one kind
#define POLISH_SHARE 0.05
#define UNSLICED_SHARE 0.4 // for a start, before it is cut
#define NARROWING_SHARE 0.5
#define FIRST_STRICTNESS 0.003
#define LAST_STRICTNESS 0.3

struct cooling {
    struct arena arena;
    struct contender *contender;
    struct tree tree;
    struct cutter cutter; // if the network has confines
    double moves, taken, deadline;
};

static void keep_if_better(struct cooling *cooling, double cost)
{
    struct contender *contender = cooling->contender;
    if (!(cost < contender->cost))
        return;
    memcpy(contender->pairs, cooling->tree.order.pairs,
           (size_t)(cooling->tree.leaves - 1) * sizeof *contender->pairs);
    contender->cuts = cooling->cutter.cuts;
    contender->cost = cost;
}

static bool goes_on(const struct cooling *cooling)
{
    return watch_check(cooling->tree.network->watch) == VKE_OK &&
           (cooling->deadline == 0 || seconds_now() < cooling->deadline);
}

static vke_status make_start(struct cooling *cooling, enum start start, double *moves)
{
    struct tree *tree = &cooling->tree;
    uint64_t *random = &cooling->contender->random;
    *moves = (double)tree->leaves * MOVES_PER_GREEDY_TERM;
    if (start == START_SWEEP || start == START_PARTITION)
        return order_by_partition(tree->network, start == START_SWEEP, random, tree->order.pairs,
                                  moves);
    vke_status status = order_greedily(
        tree->network, random_greed(random, start == START_ELIMINATION), &tree->order);
    if (status == VKE_ERROR_LIMIT)
        order_as_written(tree->leaves, tree->order.pairs);
    return status == VKE_ERROR_LIMIT ? VKE_OK : status;
}

static vke_status choose_start(struct cooling *cooling)
{
    struct contender *contender = cooling->contender;
    order_as_written(cooling->tree.leaves, contender->pairs);
    for (int tried = 0; contender->start != START_WRITTEN && tried < MOST_STARTS &&
                        cooling->taken < STARTS_SHARE * cooling->moves && goes_on(cooling);
         tried++) {
        double moves = 0;
        TRY(make_start(cooling, contender->start, &moves));
        cooling->taken += moves;
        tree_load(&cooling->tree, cooling->tree.order.pairs);
        keep_if_better(cooling, cooling->tree.order.cost);
    }
    contender->cost = INFINITY;
    return VKE_OK;
}

// Takes the tree to this share of its moves. A cutter's width shrinks on the way, from
// `first_width`: cuts that are made all at once are far too many, and the tree then comes to depend
// on them all.
static void anneal(struct cooling *cooling, double end, double first_width)
{
    struct tree *tree = &cooling->tree;
    struct cutter *cutter = cooling->cutter.tree ? &cooling->cutter : NULL;
    uint64_t *random = &cooling->contender->random;
    int sweeps = (int)fmax(SWEEPS_PER_TEMPERATURE, MOVES_PER_TEMPERATURE / moves_per_sweep(tree));
    double first_coldness = WARM * exp2(-random_fraction(random));
    double first = cooling->taken, last = end * cooling->moves, width = tree->burden.width;
    while (cooling->taken < last && goes_on(cooling)) {
        double share = (cooling->taken - first) / (last - first);
        double coldness = first_coldness * pow(COLD / first_coldness, share);
        if (first_width > width)
            tree->burden.width =
                width * pow(first_width / width, fmax(1 - share / NARROWING_SHARE, 0));
        if (cutter && random_next(random) & 1)
            cooling->taken += cutter_swap(
                cutter, coldness * SWAP_COLDNESS,
                FIRST_STRICTNESS * pow(LAST_STRICTNESS / FIRST_STRICTNESS, share), random);
        tree_sweep(tree, coldness, sweeps, random);
        cooling->taken += sweeps * moves_per_sweep(tree);
        cooling->taken += tree_slide(tree, coldness * SLIDE_COLDNESS,
                                     sweeps * tree->leaves / SWEEPS_PER_TEMPERATURE, random);
        tree->burden.width = width;
        if (tree_add_up(tree) < cooling->contender->cost && (!cutter || cutter_is_done(cutter)))
            keep_if_better(cooling, tree->order.cost);
    }
}

static vke_status cool_whole(struct cooling *cooling)
{
    struct tree *tree = &cooling->tree;
    TRY(tree_reserve_subsets(&cooling->arena, tree, RECONFIGURED_LEAVES));
    keep_if_better(cooling, tree->order.cost);
    anneal(cooling, 1, 0);
    tree_load(tree, cooling->contender->pairs);
    tree_polish(tree, POLISH_SHARE * cooling->moves, &cooling->contender->random);
    keep_if_better(cooling, tree->order.cost);
    return VKE_OK;
}

static vke_status cool_sliced(struct cooling *cooling, bool is_fresh)
{
    struct contender *contender = cooling->contender;
    struct tree *tree = &cooling->tree;
    if (is_fresh) {
        anneal(cooling, UNSLICED_SHARE, 0);
        contender->cost = INFINITY;
    }
    double widest = 0;
    TRY(cutter_create(&cooling->arena, tree, &cooling->cutter));
    cutter_load(&cooling->cutter, &contender->cuts);
    if (cutter_is_done(&cooling->cutter))
        keep_if_better(cooling, tree->order.cost);
    for (int node = tree->leaves; node <= tree->root; node++)
        widest = fmax(widest, tree->order.sizes[node]);
    anneal(cooling, 1, widest);
    keep_if_better(cooling, cutter_finish(&cooling->cutter, &contender->random));
    return VKE_OK;
}

static vke_status run_cooling(struct cooling *cooling, const struct network *network)
{
    struct contender *contender = cooling->contender;
    bool is_fresh = contender->start != START_KNOWN;
    TRY(tree_create(&cooling->arena, network, &cooling->tree));
    if (is_fresh)
        TRY(choose_start(cooling));
    contender->start = START_KNOWN;
    tree_load(&cooling->tree, contender->pairs);
    TRY(network->confines ? cool_sliced(cooling, is_fresh) : cool_whole(cooling));
    return watch_check(network->watch);
}

vke_status cool(const struct network *network, double moves, double deadline,
                struct contender *contender)
{
    struct cooling cooling = {.contender = contender, .moves = moves, .deadline = deadline};
    vke_status status = run_cooling(&cooling, network);
    arena_free(&cooling.arena);
    return status;
}
