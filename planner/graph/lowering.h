// What lower.c and the files that it calls on have in common.
#pragma once

#include "planner/graph/building.h"
#include "planner/graph/terms.h"

struct lowered {
    bool is_needed;
    bool is_early;           // it has no fold, and is made before any, which may then take it along
    bool is_beside_argument; // a reduction that is added to its own argument, or subtracted
    int value;
    int factored;            // the same as a summand, or 0 until that is made
    double source_size;      // of the largest operand or fold that it is a function of
    struct term_nodes terms; // of a reduction that is a network

    // A reduction may be taken from the fold of a host, which may be itself.
    const struct node *host;
    const struct node *partner; // of a host that folds two reductions at once: the second
    const struct node *spread;  // of a mean down long columns: the host that it is taken from
    int state;                  // of a host: its fold's value, or 0 until that is made
};

struct lowering {
    struct graph *graph;
    const struct problem *problem;
    const struct node *nodes;
    struct lowered *lowered; // for each node
    int *first_equal;        // likewise: the node whose entry there it shares
    int listed_terms;
    struct magnitudes *magnitudes; // for each node, or null until they are needed
};

static inline struct lowered *lowered_of(const struct lowering *lowering, int index)
{
    return &lowering->lowered[lowering->first_equal[index]];
}

// Whether the node's value is the same whatever its argument: an empty fold, or a power of 0.
static inline bool is_trivial(const struct lowering *lowering, const struct node *node)
{
    return node->kind == NODE_REDUCTION || node->kind == NODE_SCATTER
               ? labels_size(node->folded, lowering->problem->extents) == 0
               : node->kind == NODE_WHOLE_POWER && node->number.whole == 0;
}

// pairs.c: sets `source_size`, once the node has its value.
void note_source(struct lowering *lowering, int index);

// factoring.c: the node's value, or one that differs in its rounding and takes less work under a
// sum.
vke_status lower_summand(struct lowering *lowering, int index, int *value);
// A reduction that is no network, where a plain sum leads to it faster. Otherwise `*value` is -1.
vke_status lower_through_sum(struct lowering *lowering, const struct node *node,
                             struct label_set folded, int *value);

// exponentials.c: the network of a logsumexp, or a sum of products that has the same order.
vke_status lower_logsumexp(struct lowering *lowering, int index, struct terms terms,
                           struct label_set folded, int *value);

// sharing.c: gives hosts to those of the needed reductions that can share a pass.
vke_status find_shared_folds(struct lowering *lowering);
// Likewise within one result, where it only sets `spread` and the hosts of those.
void find_shared_means(struct lowering *lowering);
vke_status lower_shared_mean(struct lowering *lowering, int index, int *value);
// Makes the host's fold, once, from these. `positions` is for a ranked one.
vke_status lower_shared_fold(struct lowering *lowering, int index, struct label_set folded,
                             int positions, int *value);
