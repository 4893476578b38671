// Spends an effort on the ways of searching. Work is counted in moves: a move is one rotation
// tried, about 30 ns, and everything else is charged at what it takes in those.
#include "planner/order/search.h"
#include "runtime/clock.h"

#include <math.h>

enum {
    ALWAYS_OPTIMAL_TERMS = 12, // 3^12 splits take about a millisecond
    RECONFIGURED_LEAVES = 8,   // each further leaf triples the time, for little gain
    // What other work takes, measured against a rotation.
    MOVES_PER_RECONFIGURATION = 400,
    MOVES_PER_GREEDY_TERM = 60,
    WORDS_PER_MOVE = 24,
    SPLITS_PER_MOVE = 16,
    FIRST_SWEEPS = 64,            // over the tree, in the first round: fewer cannot cool it
    MOVES_PER_TEMPERATURE = 2048, // at least, so that drawing its tolerances does not dominate
    REFINING_SHARE = 8, // slicing refines dozens of times, so each gets this part of a search
};

// Without an effort: about a twentieth of the contraction's time on a CPU, up to a fifth of a
// second. Each term is a launch, which is worth some moves too.
#define MOVES_PER_MULTIPLY_ADD 2e-4
#define MOVES_PER_TERM 250
#define MAX_UNTIMED_MOVES 4e6
#define MOVES_PER_SECOND 3e7
#define RESTARTS_SHARE 0.05 // greedy restarts only supply the start, which annealing soon passes
#define ROUND_MAX_SHARE                                                                            \
    0.1 // of an effort: several rounds beat one, which may freeze in a bad shape
// A rotation that doubles the cost of its steps is taken once in 2^coldness times.
#define HOT 0.5
#define WARM 3
#define COLD 16

struct search {
    struct arena arena;
    const struct network *network;
    const struct effort *effort;
    uint64_t random;
    double moves, start;
    struct order best, trial;
    struct tree tree;
};

static double untimed_moves(const struct search *search)
{
    return fmin(MAX_UNTIMED_MOVES, search->best.cost * MOVES_PER_MULTIPLY_ADD +
                                       search->network->term_count * MOVES_PER_TERM);
}

static double moves_left(struct search *search)
{
    const struct effort *effort = search->effort;
    if (watch_check(search->network->watch) != VKE_OK)
        return 0;
    if (effort->seconds == 0)
        return untimed_moves(search) - search->moves;
    double elapsed = seconds_now() - search->start;
    // The usual rate stands in until there is a measured one.
    double rate = (search->moves + MOVES_PER_SECOND * 1e-3) / (elapsed + 1e-3);
    return (effort->seconds - elapsed) * rate;
}

static bool is_out_of_time(struct search *search)
{
    return search->effort->seconds > 0 ? moves_left(search) <= 0
                                       : watch_check(search->network->watch) != VKE_OK;
}

static double moves_per_sweep(const struct search *search)
{
    return search->tree.leaves * fmax(1, (double)search->tree.words / WORDS_PER_MOVE);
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
        struct greed greed = {.eliminates_labels = restart % 4 == 3};
        greed.input_weight = exp2(6 * random_fraction(&search->random) - 3);
        greed.noise = exp2(-8 * random_fraction(&search->random));
        greed.seed = random_next(&search->random);
        TRY(try_greed(search, greed));
    }
    return VKE_OK;
}

// People tend to list a lattice or a circuit in an order that sweeps across it.
static void try_as_written(struct search *search)
{
    struct tree *tree = &search->tree;
    for (int index = 0; index < tree->leaves - 1; index++)
        tree->order.pairs[index] =
            (struct pair){index == 0 ? 0 : tree->leaves + index - 1, index + 1};
    tree_load(tree, tree->order.pairs);
    keep_if_better(search, &tree->order, &search->best);
}

// Reorders the subtrees under the steps that matter, for as long as that helps.
static void reconfigure(struct search *search, double moves)
{
    struct tree *tree = &search->tree;
    double end = search->moves + moves, before = 0;
    do {
        before = tree->order.cost;
        for (int node = tree->leaves; node <= tree->root && search->moves < end &&
                                      watch_check(search->network->watch) == VKE_OK;
             node++) {
            if (tree->costs[node] * tree->leaves * 4 < before)
                continue;
            tree_reconfigure(tree, node, RECONFIGURED_LEAVES, &search->random);
            search->moves += MOVES_PER_RECONFIGURATION;
        }
    } while (tree_add_up(tree) < before * 0.999 && !is_out_of_time(search));
}

// Cools the best order from this coldness on, and polishes the best that it passes through.
static void anneal(struct search *search, double moves, double first_coldness)
{
    struct tree *tree = &search->tree;
    int sweeps = (int)ceil(MOVES_PER_TEMPERATURE / moves_per_sweep(search));
    int64_t temperatures = (int64_t)fmin(ceil(moves / (sweeps * moves_per_sweep(search))), 1e12);
    tree_load(tree, search->best.pairs);
    order_copy(tree->leaves, &tree->order, &search->trial);
    search->trial.cost = INFINITY;
    for (int64_t index = 0; index < temperatures && !is_out_of_time(search); index++) {
        double share = (double)(index + 1) / (double)temperatures;
        tree_sweep(tree, first_coldness * pow(COLD / first_coldness, share), sweeps,
                   &search->random);
        search->moves += sweeps * moves_per_sweep(search);
        tree_add_up(tree);
        keep_if_better(search, &tree->order, &search->trial);
    }
    tree_load(tree, search->trial.pairs);
    reconfigure(search, moves / 4);
    keep_if_better(search, &tree->order, &search->best);
}

// Rounds grow, so that a cheap network is soon done with. They start hot, which forgets the order
// so far, or merely warm.
static void anneal_in_rounds(struct search *search)
{
    double wanted = FIRST_SWEEPS * moves_per_sweep(search);
    tree_load(&search->tree, search->best.pairs);
    reconfigure(search, moves_left(search) / 4);
    keep_if_better(search, &search->tree.order, &search->best);
    for (int round = 0;; round++) {
        double left = moves_left(search);
        if (left < FIRST_SWEEPS * moves_per_sweep(search) / 4)
            return;
        wanted = fmin(wanted, fmax(MAX_UNTIMED_MOVES, ROUND_MAX_SHARE * (search->moves + left)));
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
        (count <= SUBTREE_MAX_LEAVES && pow(3, count) / 2 / SPLITS_PER_MOVE <= moves_left(search));
    if (!tree_fits(network))
        return VKE_OK;
    if (!is_exact)
        TRY(restart_greedily(search));
    TRY(tree_create(&search->arena, network, tree));
    TRY(tree_reserve_subsets(&search->arena, tree, is_exact ? count : RECONFIGURED_LEAVES));
    try_as_written(search);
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

// Numbers the best order's steps depth first. Of two branches, the one that needs more room beyond
// its own result goes first.
static vke_status put_in_sequence(struct search *search, struct pair *pairs)
{
    const struct order *best = &search->best;
    int count = search->network->term_count, root = 2 * count - 2, *sequence = NULL;
    struct branch {
        double held, peak;
        int steps, number;
    } *branches = NULL;
    TRY(ARENA_NEW(&search->arena, sequence, root + 1));
    TRY(ARENA_NEW(&search->arena, branches, root + 1));
    order_list_nodes(count, best->pairs, sequence);
    for (int index = root; index >= 0; index--) {
        int node = branches[sequence[index]].number = sequence[index];
        if (node < count)
            continue;
        const struct branch *left = &branches[best->pairs[node - count].left];
        const struct branch *right = &branches[best->pairs[node - count].right];
        double before = fmin(fmax(left->peak, left->held + right->peak),
                             fmax(right->peak, right->held + left->peak));
        branches[node] = (struct branch){best->sizes[node],
                                         fmax(before, left->held + right->held + best->sizes[node]),
                                         left->steps + right->steps + 1, node};
    }
    for (int index = 0; index <= root; index++) {
        if (sequence[index] < count)
            continue;
        struct branch *left = &branches[best->pairs[sequence[index] - count].left];
        struct branch *right = &branches[best->pairs[sequence[index] - count].right];
        int number = branches[sequence[index]].number;
        bool left_leads = left->peak - left->held >= right->peak - right->held;
        if (left->steps > 0)
            left->number = number - 1 - (left_leads ? right->steps : 0);
        if (right->steps > 0)
            right->number = number - 1 - (left_leads ? 0 : left->steps);
        pairs[number - count] = left->number < right->number
                                    ? (struct pair){left->number, right->number}
                                    : (struct pair){right->number, left->number};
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
    anneal(search, untimed_moves(search) / REFINING_SHARE, WARM);
    return VKE_OK;
}

static vke_status run_search(struct search *search, bool refines, struct pair *pairs)
{
    TRY(order_allocate(&search->arena, search->network->term_count, &search->best));
    TRY(order_allocate(&search->arena, search->network->term_count, &search->trial));
    TRY(refines ? refine(search, pairs) : find_best(search));
    TRY(watch_check(search->network->watch));
    return put_in_sequence(search, pairs);
}

vke_status order_network(const struct network *network, const struct effort *effort,
                         struct pair *pairs)
{
    struct search search = {.network = network, .effort = effort, .random = effort->seed};
    if (effort->seconds > 0)
        search.start = seconds_now();
    vke_status status = run_search(&search, false, pairs);
    arena_free(&search.arena);
    return status;
}

vke_status order_refine(const struct network *network, uint64_t seed, struct pair *pairs)
{
    struct search search = {.network = network, .effort = &(struct effort){0}, .random = seed};
    vke_status status = tree_fits(network) ? run_search(&search, true, pairs) : VKE_OK;
    arena_free(&search.arena);
    return status;
}
