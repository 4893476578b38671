// A formula as an array of nodes, in which arguments come before their users and the root is last.
#pragma once

#include "runtime/status.h"
#include "shaders/functions.h"

// Distinct labels in ascending order. Sets share their arrays, and never change.
struct label_set {
    const int *labels;
    int count;
};

struct number {
    double real;
    int64_t whole; // exact where `real` may not be
    bool is_whole;
};

// A constant of the type. An integer saturates, and NaN gives 0.
struct number number_in_type(double real, enum value_type type);
// Whether an element of the dtype is sure to be able to hold the number exactly.
bool number_fits(struct number number, vke_dtype dtype);

enum node_kind {
    NODE_OPERAND,     // tensor `slot`
    NODE_CONSTANT,    // `number`
    NODE_FUNCTION,    // `function` of the arguments; its `slot` is 0, or as below
    NODE_WHOLE_POWER, // the argument to the power in `number`, or in a step, in `slot`
    NODE_TOTAL,       // only in a step: what the region before this one came to
    NODE_INNER,       // only in a step: what the finish of inner fold `slot` came to
    // The planner replaces these, so no step has them.
    NODE_REDUCTION,    // `reduction` of the argument over `folded`
    NODE_INDEX,        // the problem's positions number `slot`
    NODE_RANDOM,       // `function` of the seed in `number`, and of those positions
    NODE_ALL_OPERANDS, // `function` over every operand
    NODE_RESULT,       // its argument is result number `slot`, of several
    NODE_SCATTER,      // `reduction` over `folded`, into the cells that result `slot` names
    NODE_IS_WITHIN,    // whether the problem's bracket number `slot` is within its axis
    NODE_SIZE,         // the extent of a label; binding already replaces it
};

enum { NODE_MAX_ARGUMENTS = 3 };

struct node {
    enum node_kind kind;
    enum value_type type;
    enum function_id function;
    enum reduction_id reduction;
    int slot;
    int argument_count;
    int arguments[NODE_MAX_ARGUMENTS];
    struct number number;
    struct label_set folded;
    int onto;         // of a reduction that has an order: the label of its places
    struct span span; // where the spec has it
    bool is_one_term; // a product or sum that a network must not take apart
};

struct formula {
    struct node *nodes;
    int count;
};

static inline const struct node *formula_root(const struct formula *formula)
{
    return &formula->nodes[formula->count - 1];
}

// Bit N is set if it reads tensor N.
unsigned formula_tensors(const struct formula *formula);
// The same for each node, with all that it is computed from.
void formula_find_tensors(const struct formula *formula, unsigned *reads);
// For each node, whether it is made of constants alone, and so is computed once by each invocation.
void formula_find_fixed(const struct formula *formula, bool *is_fixed);
// Whether it is a power whose exponent is known to be `slot` halves, an odd number of them.
static inline bool node_is_power_of_root(const struct node *node)
{
    return node->kind == NODE_FUNCTION && node->function == FUNCTION_POWER && node->slot % 2 != 0;
}

enum { SLOT_OF_PLAIN_BASE = 2 };

// Whether it is a power of a moderate constant above 0 and other than 1, and so has no special
// cases.
static inline bool node_has_plain_base(const struct node *node)
{
    return node->kind == NODE_FUNCTION && node->function == FUNCTION_POWER &&
           node->slot == SLOT_OF_PLAIN_BASE;
}

enum { SLOT_OF_SMALL_DIVIDEND = 1, SMALL_DIVIDEND = 1 << 20 };

// Whether it is `//` or `%` in i32, of a number within SMALL_DIVIDEND by one above 0.
static inline bool node_has_small_dividend(const struct node *node)
{
    return (node->function == FUNCTION_FLOOR_DIVIDE || node->function == FUNCTION_REMAINDER) &&
           node->slot == SLOT_OF_SMALL_DIVIDEND;
}

// Roughly how many f32 instructions a function or one step of a fold takes.
int node_weight(const struct node *node, bool divides_exactly);
