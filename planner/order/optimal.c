// The optimal order of a few terms, by dynamic programming over their subsets. Outer products are
// weighed like any other step.
#include "planner/order/search.h"

#include <math.h>

// Each array has an entry for every subset of the subtree's leaves. The first two are products of
// extents: of the labels that no other leaf has, and of those among them that are folded.
struct subsets {
    double *confined, *folded;
    double *costs;
    unsigned *halves; // one part of the best split
};

struct subtree {
    struct tree *tree;
    int root;
    int leaves[SUBTREE_MAX_LEAVES], leaf_count;
    int joins[SUBTREE_MAX_LEAVES], join_count; // the nodes between, the root last
    double cost;
};

vke_status tree_reserve_subsets(struct arena *arena, struct tree *tree, int leaves)
{
    TRY(ARENA_NEW(arena, tree->subsets, 1));
    TRY(ARENA_NEW(arena, tree->subsets->confined, 1 << leaves));
    TRY(ARENA_NEW(arena, tree->subsets->folded, 1 << leaves));
    TRY(ARENA_NEW(arena, tree->subsets->costs, 1 << leaves));
    return ARENA_NEW(arena, tree->subsets->halves, 1 << leaves);
}

// Opens random nodes until there are enough leaves.
static void cut_out(struct subtree *subtree, int wanted, uint64_t *random)
{
    const struct tree *tree = subtree->tree;
    subtree->leaves[subtree->leaf_count++] = subtree->root;
    while (subtree->leaf_count < wanted) {
        int place = (int)(random_next(random) % (uint64_t)subtree->leaf_count), tried = 0;
        for (; tried < subtree->leaf_count && subtree->leaves[place] < tree->leaves; tried++)
            place = (place + 1) % subtree->leaf_count;
        if (tried == subtree->leaf_count)
            break;
        int node = subtree->leaves[place];
        if (node != subtree->root)
            subtree->joins[subtree->join_count++] = node;
        subtree->cost += tree->costs[node];
        subtree->leaves[place] = tree_children(tree, node)->left;
        subtree->leaves[subtree->leaf_count++] = tree_children(tree, node)->right;
    }
    subtree->joins[subtree->join_count++] = subtree->root;
}

static uint64_t labels_of(const struct subtree *subtree, unsigned subset, int word)
{
    uint64_t bits = 0;
    for (; subset; subset &= subset - 1)
        bits |= tree_labels(subtree->tree, subtree->leaves[__builtin_ctz(subset)])[word];
    return bits;
}

static void weigh_subsets(const struct subtree *subtree, unsigned all)
{
    const struct tree *tree = subtree->tree;
    double *confined = tree->subsets->confined, *folded = tree->subsets->folded;
    for (unsigned subset = 0; subset <= all; subset++)
        confined[subset] = folded[subset] = 1;
    for (int word = 0; word < tree->words; word++) {
        for (uint64_t bits = labels_of(subtree, all, word); bits; bits &= bits - 1) {
            int bit = __builtin_ctzll(bits);
            unsigned holders = 0;
            for (int leaf = 0; leaf < subtree->leaf_count; leaf++)
                holders |= (unsigned)(tree_labels(tree, subtree->leaves[leaf])[word] >> bit & 1)
                           << leaf;
            confined[holders] *= tree->extents[word * 64 + bit];
            if (!(tree_labels(tree, subtree->root)[word] >> bit & 1))
                folded[holders] *= tree->extents[word * 64 + bit];
        }
    }
    for (unsigned leaf = 1; leaf <= all; leaf *= 2) {
        for (unsigned subset = leaf; subset <= all; subset = (subset + 1) | leaf) {
            confined[subset] *= confined[subset ^ leaf];
            folded[subset] *= folded[subset ^ leaf];
        }
    }
}

// A step goes through all labels of its subset but those folded within either half.
static void solve(const struct subsets *subsets, unsigned all)
{
    const double *folded = subsets->folded;
    double *costs = subsets->costs;
    for (unsigned subset = 1; subset <= all; subset++) {
        unsigned rest = subset & (subset - 1);
        double touched = subsets->confined[all] / subsets->confined[all ^ subset];
        double best = rest ? INFINITY : 0;
        for (unsigned half = rest; half; half = (half - 1) & rest) {
            double cost = costs[half] + costs[subset ^ half];
            if (cost >= best)
                continue;
            cost += touched / (folded[half] * folded[subset ^ half]);
            if (cost < best) {
                best = cost;
                subsets->halves[subset] = half;
            }
        }
        costs[subset] = best;
    }
}

// Returns the subset's node. NOLINTNEXTLINE(misc-no-recursion): no deeper than there are leaves
static int rebuild(struct subtree *subtree, unsigned subset, unsigned all)
{
    struct tree *tree = subtree->tree;
    if (!(subset & (subset - 1)))
        return subtree->leaves[__builtin_ctz(subset)];
    int node = subtree->joins[--subtree->join_count];
    unsigned half = tree->subsets->halves[subset];
    tree_children(tree, node)->left = rebuild(subtree, subset ^ half, all);
    tree_children(tree, node)->right = rebuild(subtree, half, all);
    for (int word = 0; word < tree->words; word++)
        tree_labels(tree, node)[word] =
            labels_of(subtree, subset, word) &
            (labels_of(subtree, all ^ subset, word) | tree_labels(tree, subtree->root)[word]);
    tree_measure(tree, node);
    return node;
}

void tree_reconfigure(struct tree *tree, int node, int leaves, uint64_t *random)
{
    struct subtree subtree = {tree, node};
    cut_out(&subtree, leaves, random);
    if (subtree.leaf_count < 3)
        return;
    unsigned all = (1U << subtree.leaf_count) - 1;
    weigh_subsets(&subtree, all);
    solve(tree->subsets, all);
    if (tree->subsets->costs[all] < subtree.cost)
        rebuild(&subtree, all, all);
}

double tree_polish(struct tree *tree, double moves, uint64_t *random)
{
    struct watch *watch = tree->network->watch;
    double taken = 0, before = 0;
    do {
        before = tree->order.cost;
        for (int node = tree->leaves;
             node <= tree->root && taken < moves && watch_check(watch) == VKE_OK; node++) {
            if (tree->costs[node] * tree->leaves * 4 < before)
                continue;
            tree_reconfigure(tree, node, RECONFIGURED_LEAVES, random);
            taken += MOVES_PER_RECONFIGURATION;
        }
    } while (tree_add_up(tree) < before * 0.999);
    return taken;
}
