// The brief search, which every network gets: exact for a few terms, else greedy starts and some
// annealing, counted in moves.
#include "planner/order/search.h"

enum {
    ALWAYS_OPTIMAL_TERMS = 12, // 3^12 splits take about a millisecond
    BRIEF_MAX_MOVES = 4000000,
    SPLITS_PER_MOVE = 16,
    FIRST_SWEEPS = 64,            // over the tree, in the first round: fewer cannot cool it
    MOVES_PER_TEMPERATURE = 2048, // at least, so that drawing its tolerances does not dominate
    REFINING_SHARE = 8, // slicing refines dozens of times, so each gets this part of a search
};

#define RESTARTS_SHARE 0.05 // greedy restarts only supply the start, which annealing soon passes

struct search {
    struct arena arena;
    const struct network *network;
    bool is_thorough; // it is exact wherever it can be
    uint64_t random;
    double moves;
    struct order best, trial;
    struct tree tree;
};

static double allowed_moves(const struct search *search)
{
    return fmin(BRIEF_MAX_MOVES, search->best.cost * MOVES_PER_MULTIPLY_ADD +
                                     search->network->term_count * MOVES_PER_TERM);
}

static bool is_cancelled(const struct search *search)
{
    return watch_check(search->network->watch) != VKE_OK;
}

static double moves_left(const struct search *search)
{
    return is_cancelled(search) ? 0 : allowed_moves(search) - search->moves;
}

static void keep_if_better(const struct search *search, const struct order *order,
                           struct order *kept)
{
    if (order->cost < kept->cost)
        order_copy(search->network->term_count, order, kept);
}

static vke_status try_greed(struct search *search, struct greed greed)
{
    vke_status status = order_greedily(search->network, greed, &search->trial);
    if (status == VKE_OK)
        keep_if_better(search, &search->trial, &search->best);
    search->moves += (double)search->network->term_count * MOVES_PER_GREEDY_TERM;
    return status == VKE_ERROR_LIMIT ? VKE_OK : status;
}

static vke_status restart_greedily(struct search *search)
{
    double charge = (double)search->network->term_count * MOVES_PER_GREEDY_TERM;
    TRY(try_greed(search, (struct greed){.eliminates_labels = true}));
    for (int64_t restart = 0;
         search->moves + charge < RESTARTS_SHARE * (search->moves + moves_left(search));
         restart++) {
        TRY(try_greed(search, random_greed(&search->random, restart % 4 == 3)));
    }
    return VKE_OK;
}

// Cools the best order from this coldness on, and polishes the best that it passes through.
static void anneal(struct search *search, double moves, double first_coldness)
{
    struct tree *tree = &search->tree;
    int sweeps = (int)ceil(MOVES_PER_TEMPERATURE / moves_per_sweep(tree));
    int64_t temperatures = (int64_t)fmin(ceil(moves / (sweeps * moves_per_sweep(tree))), 1e12);
    tree_load(tree, search->best.pairs);
    order_copy(tree->leaves, &tree->order, &search->trial);
    search->trial.cost = INFINITY;
    for (int64_t index = 0; index < temperatures && !is_cancelled(search); index++) {
        double share = (double)(index + 1) / (double)temperatures;
        tree_sweep(tree, first_coldness * pow(COLD / first_coldness, share), sweeps,
                   &search->random);
        search->moves += sweeps * moves_per_sweep(tree);
        tree_add_up(tree);
        keep_if_better(search, &tree->order, &search->trial);
    }
    tree_load(tree, search->trial.pairs);
    search->moves += tree_polish(tree, moves / 4, &search->random);
    keep_if_better(search, &tree->order, &search->best);
}

// Rounds grow, so that a cheap network is soon done with. They start hot, which forgets the order
// so far, or merely warm.
static void anneal_in_rounds(struct search *search)
{
    struct tree *tree = &search->tree;
    double wanted = FIRST_SWEEPS * moves_per_sweep(tree);
    tree_load(tree, search->best.pairs);
    search->moves += tree_polish(tree, moves_left(search) / 4, &search->random);
    keep_if_better(search, &tree->order, &search->best);
    for (int round = 0;; round++) {
        double left = moves_left(search);
        if (left < FIRST_SWEEPS * moves_per_sweep(tree) / 4)
            return;
        anneal(search, fmin(wanted, left * 0.9), round % 2 ? WARM : HOT);
        wanted *= 3;
    }
}

static vke_status find_best(struct search *search)
{
    const struct network *network = search->network;
    struct tree *tree = &search->tree;
    int count = network->term_count;
    TRY(order_greedily(network, (struct greed){.input_weight = 1}, &search->best));
    bool is_exact =
        count <= ALWAYS_OPTIMAL_TERMS ||
        (count <= SUBTREE_MAX_LEAVES &&
         (search->is_thorough || pow(3, count) / 2 / SPLITS_PER_MOVE <= moves_left(search)));
    if (!tree_fits(network))
        return VKE_OK;
    if (!is_exact)
        TRY(restart_greedily(search));
    TRY(tree_create(&search->arena, network, tree));
    TRY(tree_reserve_subsets(&search->arena, tree, is_exact ? count : RECONFIGURED_LEAVES));
    order_as_written(count, tree->order.pairs);
    tree_load(tree, tree->order.pairs);
    keep_if_better(search, &tree->order, &search->best);
    if (is_exact) {
        tree_load(tree, search->best.pairs);
        tree_reconfigure(tree, tree->root, count, &search->random);
        tree_add_up(tree);
        keep_if_better(search, &tree->order, &search->best);
    } else {
        anneal_in_rounds(search);
    }
    return VKE_OK;
}

static vke_status refine(struct search *search, const struct pair *pairs)
{
    struct tree *tree = &search->tree;
    TRY(tree_create(&search->arena, search->network, tree));
    TRY(tree_reserve_subsets(&search->arena, tree, RECONFIGURED_LEAVES));
    tree_load(tree, pairs);
    order_copy(tree->leaves, &tree->order, &search->best);
    anneal(search, allowed_moves(search) / REFINING_SHARE, WARM);
    return VKE_OK;
}

static vke_status run_search(struct search *search, bool refines, struct pair *pairs)
{
    TRY(order_allocate(&search->arena, search->network->term_count, &search->best));
    TRY(order_allocate(&search->arena, search->network->term_count, &search->trial));
    TRY(refines ? refine(search, pairs) : find_best(search));
    TRY(watch_check(search->network->watch));
    return order_put_in_sequence(&search->arena, search->network->term_count, &search->best, pairs,
                                 &(double){0});
}

vke_status order_network(const struct network *network, const struct effort *effort,
                         struct pair *pairs)
{
    struct search search = {.network = network, effort->seconds > 0, effort->seed};
    vke_status status = run_search(&search, false, pairs);
    arena_free(&search.arena);
    return status;
}

vke_status order_refine(const struct network *network, uint64_t seed, struct pair *pairs)
{
    struct search search = {.network = network, .random = seed};
    vke_status status = tree_fits(network) ? run_search(&search, true, pairs) : VKE_OK;
    arena_free(&search.arena);
    return status;
}
