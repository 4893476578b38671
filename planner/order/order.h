// In: a network, as labels and extents and nothing else. Out: the order in which to contract it.
#pragma once

#include "planner/labels.h"
#include "planner/watch.h"

// No step can run with more than STEP_MAX_AXES, but a plan may describe far larger values.
enum { VALUE_MAX_LABELS = 4096 };

enum {
    // Labels whose last piece is shorter. Each doubles the number of schedules.
    MAX_RAGGED_LABELS = 2,
    SLICING_MAX_LABELS = 62, // each at least doubles the slices, which are counted in 63 bits
};

#define WORK_PER_LAUNCH 2e4 // starting a step is worth this many multiply-adds
#define LEAST_OVERHEAD 0.01 // of a cut, so that among free ones that which saves the most wins

// One slice takes `piece` of a label's extent, or what is left of it.
struct sliced_label {
    int label;
    int64_t piece;
};

enum label_role { ROLE_WHOLE, ROLE_KEPT, ROLE_FOLDED }; // how a label may be sliced

// What an order has to keep within, by slicing if need be.
struct confines {
    double largest,
        alive; // elements: of one result, and of all but the last that are alive at once
    int64_t min_slices;
    const enum label_role *roles;
};

struct cuts {
    int count;
    struct sliced_label each[SLICING_MAX_LABELS]; // the fastest-counting first
};

// Larger networks are beyond an exact search.
enum { SUBTREE_MAX_LEAVES = 16 };

// A label is folded in the step that joins the last two terms that have it, unless it is kept.
// Every label that is not kept is in at least two terms, and no extent is 0.
struct network {
    int term_count, label_count;
    const struct label_set *terms;
    const bool *is_kept; // for each label
    const int64_t *extents;
    struct watch *watch;             // over any search
    const struct confines *confines; // may be null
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

// Fills in `term_count - 1` pairs, in a sequence that keeps few large results alive at once. The
// search is brief and counted. Of an effort it only takes that it may be exact for more terms.
vke_status order_network(const struct network *network, const struct effort *effort,
                         struct pair *pairs);
// Searches on from such an order, for longer and on all cores, where its cost or the effort is
// worth it. If the network has confines that the order breaks, the `cuts` are searched for with it;
// they start as those that go with the pairs, or as none.
vke_status order_improve(const struct network *network, const struct effort *effort,
                         struct pair *pairs, struct cuts *cuts);
// Briefly adapts an order to extents that have changed.
vke_status order_refine(const struct network *network, uint64_t seed, struct pair *pairs);

// nesting.c: how slices are cut and counted through.

// The next finer piece of a label, about half of this one.
int64_t finer_piece(int64_t extent, int64_t piece, bool may_become_ragged);

// Work that some sliced labels reach. Bit N stands for the Nth of them.
struct reached_work {
    uint64_t reach;
    double work;
};

// Sorts sliced labels from the one to count fastest, so that few steps have to run for every slice.
// Folded ones come first. Spends `works`.
void nest_labels(struct sliced_label *sliced, int count, const enum label_role *roles,
                 struct reached_work *works, int work_count);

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
    REWRITING_OPENS,       // distributes where an addend is such a sum too, as beside a bias
};

// The order of each product under a sum, as lowering meets them.
struct orders {
    enum rewriting rewriting;
    bool keeps_spelled_softmax; // as a path fits only that
    struct network_order {
        int term_count;
        struct pair *pairs;
        struct factors factors;
        const struct cuts *cuts; // that the search made with it, or null
    } * networks;
    int count;
};

struct order_options {
    struct effort effort;
    const int *path; // in opt_einsum's form
    int path_length;
    struct orders known; // those of an earlier plan, which then need no search
    // The planner sets the rest.
    bool may_be_long;    // order_improve() follows the brief search...
    struct orders start; // ...or goes on from these
    const struct confines *confines;
};

static inline vke_status fail_too_many_labels(void)
{
    return fail(VKE_ERROR_LIMIT, "an intermediate result would be beyond the limit of %d axes",
                VALUE_MAX_LABELS);
}
