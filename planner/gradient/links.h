// One step of the chain rule: what a value is made of, and what its cotangent gives each of those.
#pragma once

#include "planner/gradient/derivatives.h"
#include "planner/graph/building.h"

// A reduction is one link from its element to its result, whatever state its fold has.
struct link {
    const struct derivative *derivative;
    const char *name;
    int value;
    int argument_count, arguments[NODE_MAX_ARGUMENTS];
    int fold; // of a reduction, or else -1
};

// It may lack labels of its value, along which it is then the same.
struct cotangent {
    int value;
    // Where it is 0, its value may have been left out, and then passes on 0 even if it is NaN.
    bool is_masked;
    bool shows_infinities; // it is 0 or NaN wherever its value is not finite
    // Unless this is zeroed, its value serves only as a factor of that sum's terms.
    struct enclosing_sum {
        int value, cotangent;
    } sum;
};

struct link link_of(const struct graph *graph, int value);
// False if the derivative by that argument is 0 everywhere.
bool link_depends_on(const struct graph *graph, const struct link *link, int place);
// Replaces the cotangent of the link's value by what it adds to that of an argument.
vke_status link_pull_back(struct graph *graph, const struct link *link, int place,
                          struct cotangent *cotangent);

// Replaces a cotangent along `labels` by its total for `argument`, in that value's type.
vke_status cotangent_gather(struct graph *graph, struct label_set labels, int argument,
                            int *cotangent);
// Replaces the cotangent of what is read of an operand by the operand's own, which is scattered
// back through any brackets.
vke_status cotangent_of_operand(struct graph *graph, int operand, int *cotangent);
