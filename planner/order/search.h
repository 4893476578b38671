// What the ways of searching for an order share. Sizes and costs are doubles: beyond 1e308 they are
// infinite, and such an order is valid but is not improved.
#pragma once

#include "planner/order/order.h"

// A binary tree over the terms. Node `term_count + N` joins `pairs[N]`, and the last is the root,
// but otherwise a node may come before its children.
struct order {
    struct pair *pairs;
    double *sizes; // of every node's result
    double cost;   // multiply-adds
};

// SplitMix64.
static inline uint64_t random_next(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

// Between 0 and 1, and neither.
static inline double random_fraction(uint64_t *state)
{
    return ((double)(random_next(state) >> 12) + 0.5) * 0x1p-52;
}

// greedy.c: joins the pair that most shrinks what is left, again and again.
struct greed {
    // Instead picks the label that is cheapest to fold, and joins all terms that have it. This
    // suits labels that many terms share, where no single pair folds anything.
    bool eliminates_labels;
    double input_weight; // how much removing the inputs counts against making the result
    double noise;
    uint64_t seed;
};
vke_status order_greedily(const struct network *network, struct greed greed, struct order *order);

// tree.c: an order that can be changed in place, as it knows the labels of every node.
struct tree {
    const struct network *network;
    struct order order; // its cost is only as of the last tree_add_up()
    int leaves, root, words;
    uint64_t *bits; // `words` for each node
    double *extents;
    double *costs; // of each node's own step
    int *sequence; // room for all nodes
    struct subsets *subsets;
};

static inline uint64_t *tree_labels(const struct tree *tree, int node)
{
    return tree->bits + (size_t)node * (size_t)tree->words;
}

static inline struct pair *tree_children(const struct tree *tree, int node)
{
    return &tree->order.pairs[node - tree->leaves];
}

// The product of the extents of the labels in one word of a set.
static inline double tree_word_size(const struct tree *tree, int word, uint64_t bits)
{
    double size = 1;
    for (; bits; bits &= bits - 1)
        size *= tree->extents[word * 64 + __builtin_ctzll(bits)];
    return size;
}

vke_status order_allocate(struct arena *arena, int term_count, struct order *order);
void order_copy(int term_count, const struct order *from, struct order *to);
// Lists the nodes so that each comes before its children.
void order_list_nodes(int term_count, const struct pair *pairs, int *sequence);

// Whether the network is small enough for a tree.
bool tree_fits(const struct network *network);
vke_status tree_create(struct arena *arena, const struct network *network, struct tree *tree);
// `pairs` may be the tree's own.
void tree_load(struct tree *tree, const struct pair *pairs);
// Sets a node's size and cost from its labels and its children's.
void tree_measure(struct tree *tree, int node);
double tree_add_up(struct tree *tree);

// anneal.c: offers each node one rotation, which is taken if the two steps that it changes become
// cheaper, or by chance.
void tree_sweep(struct tree *tree, double coldness, int sweeps, uint64_t *random);

// optimal.c
enum { SUBTREE_MAX_LEAVES = 16 };
vke_status tree_reserve_subsets(struct arena *arena, struct tree *tree, int leaves);
// Cuts a subtree of at most `leaves` leaves out from under a node, and orders it optimally.
void tree_reconfigure(struct tree *tree, int node, int leaves, uint64_t *random);
