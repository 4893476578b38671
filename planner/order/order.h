// In: a network, as labels and extents and nothing else. Out: the order in which to contract it.
#pragma once

#include "planner/labels.h"
#include "planner/watch.h"

// No step can run with more than STEP_MAX_AXES, but a plan may describe far larger values.
enum { VALUE_MAX_LABELS = 4096 };

// A label is folded in the step that joins the last two terms that have it, unless it is kept.
// Every label that is not kept is in at least two terms, and no extent is 0.
struct network {
    int term_count, label_count;
    const struct label_set *terms;
    const bool *is_kept; // for each label
    const int64_t *extents;
    struct watch *watch; // over any search
};

// Terms are numbered from 0, and the result of pair N is term `term_count + N`.
struct pair {
    int left, right;
};

// A zeroed struct asks for a search whose length follows from the network's cost alone.
struct effort {
    double seconds;
    uint64_t seed;
};

// Fills in `term_count - 1` pairs, in a sequence that keeps few large results alive at once.
vke_status order_network(const struct network *network, const struct effort *effort,
                         struct pair *pairs);
// Briefly adapts an order to extents that have changed.
vke_status order_refine(const struct network *network, uint64_t seed, struct pair *pairs);

// Which term each factor is a part of, in the order of the formula.
struct factors {
    struct factor {
        int term;
        bool is_main; // one for each term: it has the term's labels, and stands for it in a path
    } * each;
    int count;
};

// path.c: to and from opt_einsum's form, which has positions in a shrinking list of factors.
vke_status path_from_pairs(struct arena *arena, struct factors factors, int term_count,
                           const struct pair *pairs, int *path);
vke_status path_to_pairs(struct arena *arena, struct factors factors, int term_count,
                         const int *path, struct pair *pairs);

// How far a formula is rewritten before its networks are found. Each includes the one before.
enum rewriting {
    REWRITING_NONE,
    REWRITING_DISTRIBUTES, // a sum over the addends of its body, where those are contractions
    REWRITING_JOINS,       // a sum that is a factor under another sum, into that one's network
};

// The order of each product under a sum, as lowering meets them.
struct orders {
    enum rewriting rewriting;
    struct network_order {
        int term_count;
        struct pair *pairs;
        struct factors factors;
    } * networks;
    int count;
};

struct order_options {
    struct effort effort;
    const int *path; // in opt_einsum's form
    int path_length;
    struct orders known; // those of an earlier plan, which then need no search
};

static inline vke_status fail_too_many_labels(void)
{
    return fail(VKE_ERROR_LIMIT, "an intermediate result would be beyond the limit of %d axes",
                VALUE_MAX_LABELS);
}
