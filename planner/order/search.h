// What the ways of searching for an order share. Sizes and costs are doubles: beyond 1e308 they are
// infinite, and such an order is valid but is not improved.
#pragma once

#include "planner/order/order.h"

#include <math.h>

// Work is counted in moves: a move is one rotation tried, about 30 ns, and everything else is
// charged at what it takes in those.
enum {
    RECONFIGURED_LEAVES = 8, // each further leaf triples the time, for little gain
    MOVES_PER_RECONFIGURATION = 400,
    MOVES_PER_GREEDY_TERM = 60,
    WORDS_PER_MOVE = 24,
    MOVES_PER_TERM = 250, // that any search may take: each term is a launch
};

// Without an effort, a search takes about a twentieth of the contraction's time on a CPU.
#define MOVES_PER_MULTIPLY_ADD 2e-4

// A rotation that doubles the cost of its steps is taken once in 2^coldness times.
#define HOT 0.5
#define WARM 3
#define COLD 16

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

// From 0 up to `count`, and below it.
static inline int random_index(uint64_t *state, int count)
{
    return (int)((random_next(state) >> 32) * (uint64_t)count >> 32);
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

// Fills in the sizes and the cost that an order's pairs give, and may renumber those. It needs no
// tree.
vke_status order_measure(const struct network *network, struct order *order);
// A start of random settings.
struct greed random_greed(uint64_t *random, bool eliminates_labels);

// partition.c: lays the terms out along a line on which those that share labels lie close. It then
// `sweeps` along that line, or cuts it where few labels cross, and treats each part likewise.
vke_status order_by_partition(const struct network *network, bool sweeps, uint64_t *random,
                              struct pair *pairs, double *moves);

// simplify.c: a network with fewer terms and labels, whose best order is about as good.
struct core {
    struct network network;
    struct confines confines;
    const struct network *whole;
    struct pair *absorptions; // the first pairs of the whole's order
    int *terms, *mains;       // for each term: its node in the whole, and the term that absorbed
    int *labels;              // for each label, the whole's
};
// No step that it settles takes more than `negligible` multiply-adds.
vke_status core_create(struct arena *arena, const struct network *whole, double negligible,
                       struct core *core);
// Between the orders of the whole and of the core.
vke_status core_project(struct arena *arena, const struct core *core, const struct pair *whole,
                        struct pair *pairs);
void core_expand(const struct core *core, const struct pair *pairs, struct pair *whole);

// What slicing makes of a tree's costs. A node's level is the fastest-counting of the sliced labels
// that reach it, or their count.
struct burden {
    double runs[SLICING_MAX_LABELS + 1]; // of a step, by its level
    double launch;                       // added to each step
    double width, penalty; // a result is charged this much for each time that it is wider
};

// tree.c: an order that can be changed in place, as it knows the labels of every node.
struct tree {
    const struct network *network;
    struct order order; // its cost is only as of the last tree_add_up()
    int leaves, root, words;
    uint64_t *bits; // `words` for each node
    double *extents;
    double *costs; // of each node's own step
    int *sequence; // room for all nodes
    int *parents, *levels;
    struct burden burden;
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

static inline bool tree_has_label(const struct tree *tree, int node, int label)
{
    return tree_labels(tree, node)[label >> 6] >> (label & 63) & 1;
}

static inline int tree_sibling(const struct tree *tree, int node)
{
    const struct pair *both = tree_children(tree, tree->parents[node]);
    return both->left + both->right - node;
}

static inline double burden_of_step(const struct burden *burden, double cost, int level)
{
    return (cost + burden->launch) * burden->runs[level];
}

static inline double tree_burden(const struct tree *tree, int node)
{
    return burden_of_step(&tree->burden, tree->costs[node], tree->levels[node]);
}

static inline double burden_of_size(const struct burden *burden, double size)
{
    return size > burden->width ? (size / burden->width - 1) * burden->penalty : 0;
}

static inline double moves_per_sweep(const struct tree *tree)
{
    return tree->leaves * fmax(1, (double)tree->words / WORDS_PER_MOVE);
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
// People tend to list a lattice or a circuit in an order that sweeps across it.
void order_as_written(int term_count, struct pair *pairs);
// Lists the nodes so that each comes before its children.
void order_list_nodes(int term_count, const struct pair *pairs, int *sequence);

// Numbers an order's steps depth first, and gives the most elements that are then alive at once.
vke_status order_put_in_sequence(struct arena *arena, int count, const struct order *order,
                                 struct pair *pairs, double *peak);

// Whether the network is small enough for a tree.
bool tree_fits(const struct network *network);
vke_status tree_create(struct arena *arena, const struct network *network, struct tree *tree);
// `pairs` may be the tree's own.
void tree_load(struct tree *tree, const struct pair *pairs);
// Sets a node's size and cost from its labels and its children's.
void tree_measure(struct tree *tree, int node);
// The multiply-adds of all slices, without any penalty.
double tree_add_up(struct tree *tree);

// anneal.c: offers each node one rotation, which is taken if the two steps that it changes become
// cheaper, or by chance.
void tree_sweep(struct tree *tree, double coldness, int sweeps, uint64_t *random);
// Offers so many small subtrees a place further along one of their labels. Returns the moves taken.
double tree_slide(struct tree *tree, double coldness, int count, uint64_t *random);

// cuts.c: the slicing of a tree whose network has confines.
struct cutter {
    struct tree *tree;
    struct cuts cuts;
    double slices;
    double most_reuse; // slices that one kept result can be expected to serve, in the room there is
    uint64_t *reaches; // for each node
    struct reached_work *works;
    double *following;           // for each node: the burden of the steps above it
    struct label_shares *shares; // for each label
};
vke_status cutter_create(struct arena *arena, struct tree *tree, struct cutter *cutter);
// Gives a loaded tree these cuts in the place of those that it has.
void cutter_load(struct cutter *cutter, const struct cuts *cuts);
// Whether the tree is within its confines.
bool cutter_is_done(const struct cutter *cutter);
// Tries other cuts in the place of one, or one more or fewer. The tree's penalty becomes this share
// of its cost. Returns the moves taken.
double cutter_swap(struct cutter *cutter, double coldness, double strictness, uint64_t *random);
// Cuts on until it is done, if it can be, and drops the cuts that it then does without. Returns the
// tree's cost, with a penalty unless it is done.
double cutter_finish(struct cutter *cutter, uint64_t *random);

// cooling.c: one run of annealing, which may have a thread to itself.
enum start {
    START_KNOWN,
    START_WRITTEN,
    START_SWEEP,
    START_PARTITION,
    START_ELIMINATION,
    START_PAIRS
};
struct contender {
    enum start start;
    struct pair *pairs;
    struct cuts cuts;
    double cost; // as the search counts it; infinite until it has been cooled
    uint64_t random;
};
// Leaves the contender with the best that it passes through. It ends early at the `deadline` on the
// clock, unless that is 0.
vke_status cool(const struct network *network, double moves, double deadline,
                struct contender *contender);

// optimal.c
vke_status tree_reserve_subsets(struct arena *arena, struct tree *tree, int leaves);
// Cuts a subtree of at most `leaves` leaves out from under a node, and orders it optimally.
void tree_reconfigure(struct tree *tree, int node, int leaves, uint64_t *random);
// Reorders the subtrees under the steps that matter, for as long as that helps and the moves last.
// Returns those taken. It knows nothing of slicing.
double tree_polish(struct tree *tree, double moves, uint64_t *random);
