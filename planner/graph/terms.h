// The terms of a product under a sum, or of a sum under a maximum, as the formula spells them.
#pragma once

#include "runtime/arena.h"
#include "shaders/formula.h"

enum term_kind {
    TERM_PLAIN,    // the node's value
    TERM_DIVISOR,  // one over it
    TERM_SIGN,     // -1, for the negation at the node
    TERM_OPERANDS, // each operand
};

enum { NO_GROUP = -1 };
// In all networks of a formula.
enum { MAX_TERMS = 1 << 18 };

static inline vke_status fail_too_many_terms(void)
{
    return fail(VKE_ERROR_LIMIT,
                "the terms under the formula's reductions are beyond the limit of %d", MAX_TERMS);
}

static inline bool is_sum_or_difference(const struct node *node)
{
    return node->kind == NODE_FUNCTION &&
           (node->function == FUNCTION_ADD || node->function == FUNCTION_SUBTRACT);
}

struct term_node {
    enum term_kind kind;
    int node;
    int group; // the outermost node above it that is one term, or NO_GROUP
    int cast;  // the conversion that stands above it, or else the node itself
};

struct term_nodes {
    struct term_node *nodes;
    int count;
};

// Lists, from left to right, what `joint` joins in the formula from node `root` down. They are all
// in `group` unless that is NO_GROUP.
vke_status find_terms(struct arena *arena, const struct formula *formula, int root,
                      enum function_id joint, int group, struct term_nodes *terms);
