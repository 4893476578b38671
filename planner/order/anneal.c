// Simulated annealing by rotations, after Kalachev, Panteleev and Yung: ((stays, leaves), enters)
// becomes ((stays, enters), leaves). Only the inner node's labels change.
#include "planner/order/search.h"

#include <math.h>

// Random factors by which a rotation may make its steps dearer, drawn anew for each call.
enum { TOLERANCES = 64 };

struct rotation {
    int outer, inner;
    int *stays, *leaves, *enters; // places among the children of those two
};

static void rotate_if_cheap(struct tree *tree, struct rotation rotation, double tolerance)
{
    const uint64_t *stays = tree_labels(tree, *rotation.stays);
    const uint64_t *leaves = tree_labels(tree, *rotation.leaves);
    const uint64_t *enters = tree_labels(tree, *rotation.enters);
    const uint64_t *outer = tree_labels(tree, rotation.outer);
    double shared = 1, folded = 1, *sizes = tree->order.sizes, *costs = tree->costs;
    for (int word = 0; word < tree->words; word++) {
        uint64_t both = stays[word] & enters[word], needed = leaves[word] | outer[word];
        for (; both; both &= both - 1) {
            int bit = __builtin_ctzll(both);
            double extent = tree->extents[word * 64 + bit];
            shared *= extent;
            folded *= needed >> bit & 1 ? 1 : extent;
        }
    }
    double inner_cost = sizes[*rotation.stays] / shared * sizes[*rotation.enters];
    double outer_cost =
        costs[rotation.outer] / folded * (costs[rotation.inner] / sizes[rotation.inner]);
    if (!(inner_cost + outer_cost < (costs[rotation.inner] + costs[rotation.outer]) * tolerance))
        return;

    uint64_t *inner = tree_labels(tree, rotation.inner);
    for (int word = 0, words = tree->words; word < words; word++)
        inner[word] = (stays[word] | enters[word]) & (leaves[word] | outer[word]);
    sizes[rotation.inner] = inner_cost / folded;
    costs[rotation.inner] = inner_cost;
    costs[rotation.outer] = outer_cost;
    int left_behind = *rotation.leaves;
    *rotation.leaves = *rotation.enters;
    *rotation.enters = left_behind;
}

void tree_sweep(struct tree *tree, double coldness, int sweeps, uint64_t *random)
{
    double tolerances[TOLERANCES];
    for (int index = 0; index < TOLERANCES; index++)
        tolerances[index] = pow((index + random_fraction(random)) / TOLERANCES, -1 / coldness);

    for (int sweep = 0; sweep < sweeps; sweep++) {
        for (int node = tree->leaves; node <= tree->root; node++) {
            uint64_t bits = random_next(random);
            struct pair *outer = tree_children(tree, node);
            bool is_left = outer->right < tree->leaves || (outer->left >= tree->leaves && bits & 1);
            int child = is_left ? outer->left : outer->right;
            if (child < tree->leaves)
                continue;
            struct pair *inner = tree_children(tree, child);
            struct rotation rotation = {node, child, bits & 2 ? &inner->left : &inner->right,
                                        bits & 2 ? &inner->right : &inner->left,
                                        is_left ? &outer->right : &outer->left};
            rotate_if_cheap(tree, rotation, tolerances[(bits >> 2) % TOLERANCES]);
        }
    }
}
