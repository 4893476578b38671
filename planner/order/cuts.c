// Slicing as a part of the annealing. The tree's extents are those of one slice, each step counts
// as often as it runs, and a result that is too wide is charged a penalty that grows as the tree
// cools. A cut is made where it is cheaper than the penalty that it saves.
#include "planner/order/search.h"
#include "runtime/numbers.h"

enum {
    // Results of the greatest width that are alive at once: a step's own, and its inputs or their
    // packed copies. Whatever room is left keeps results from one slice for the next.
    WIDE_RESULTS_ALIVE = 3,
    SWEEPS_PER_SWAP = 6, // what one takes
};

#define ROUNDING 1e-9 // that sizes gather as they are divided and multiplied
#define SCORE_NOISE 0.5
#define MOST_SLICES 0x1p60
#define LEAST_REUSE 4     // that narrow results allow, even if there is no room for a wide one
#define SLIGHT_SHARE 0.05 // of the mean: a step below it has no say in the choice of a label

struct label_shares {
    double reached, halved; // of the burden: what the label reaches, and what cutting it divides
    double relief;          // of the penalty
};

vke_status cutter_create(struct arena *arena, struct tree *tree, struct cutter *cutter)
{
    const struct confines *confines = tree->network->confines;
    *cutter = (struct cutter){tree};
    tree->burden.launch = WORK_PER_LAUNCH;
    tree->burden.width = fmin(confines->largest, confines->alive / WIDE_RESULTS_ALIVE);
    cutter->most_reuse =
        isinf(confines->alive)
            ? INFINITY
            : LEAST_REUSE * exp2(confines->alive / tree->burden.width - WIDE_RESULTS_ALIVE);
    TRY(ARENA_NEW(arena, cutter->reaches, tree->root + 1));
    TRY(ARENA_NEW(arena, cutter->works, tree->root + 1));
    TRY(ARENA_NEW(arena, cutter->following, tree->root + 1));
    return ARENA_NEW(arena, cutter->shares, tree->network->label_count);
}

static void resize_label(struct tree *tree, int label, int64_t piece)
{
    double before = tree->extents[label], after = tree->extents[label] = (double)piece;
    for (int node = 0; node <= tree->root && before != after; node++) {
        if (!tree_has_label(tree, node, label))
            continue;
        tree->order.sizes[node] = tree->order.sizes[node] / before * after;
        int sibling = node == tree->root ? -1 : tree_sibling(tree, node);
        if (sibling > node || (sibling >= 0 && !tree_has_label(tree, sibling, label)))
            tree->costs[tree->parents[node]] = tree->costs[tree->parents[node]] / before * after;
    }
}

static double count_of(const struct cutter *cutter, struct sliced_label cut)
{
    return (double)divide_up(cutter->tree->network->extents[cut.label], cut.piece);
}

// Steps that the same labels reach are listed as one.
static int list_works(struct cutter *cutter)
{
    const struct tree *tree = cutter->tree;
    int count = 0;
    for (int index = tree->root; index >= 0; index--) {
        int node = tree->sequence[index];
        uint64_t *reach = &cutter->reaches[node];
        if (node < tree->leaves) {
            *reach = 0;
            for (int bit = 0; bit < cutter->cuts.count; bit++)
                *reach |= (uint64_t)tree_has_label(tree, node, cutter->cuts.each[bit].label) << bit;
            continue;
        }
        struct pair children = *tree_children(tree, node);
        *reach = cutter->reaches[children.left] | cutter->reaches[children.right];
        if (count == 0 || cutter->works[count - 1].reach != *reach)
            cutter->works[count++] = (struct reached_work){*reach};
        cutter->works[count - 1].work += tree->costs[node] + tree->burden.launch;
        count -= *reach == 0;
    }
    return count;
}

// Nests the cuts anew, and finds how often each step runs.
static void count_runs(struct cutter *cutter)
{
    struct tree *tree = cutter->tree;
    struct cuts *cuts = &cutter->cuts, before = *cuts;
    const struct confines *confines = tree->network->confines;
    double *runs = tree->burden.runs;
    order_list_nodes(tree->leaves, tree->order.pairs, tree->sequence);
    nest_labels(cuts->each, cuts->count, confines->roles, cutter->works, list_works(cutter));
    int levels[SLICING_MAX_LABELS];
    runs[cuts->count] = 1;
    for (int level = cuts->count - 1; level >= 0; level--) {
        runs[level] = runs[level + 1] * count_of(cutter, cuts->each[level]);
        for (int bit = 0; bit < cuts->count; bit++)
            if (before.each[bit].label == cuts->each[level].label)
                levels[bit] = level;
    }
    cutter->slices = runs[0];
    for (int level = 0; level < cuts->count; level++)
        runs[level] = fmax(runs[level], cutter->slices / cutter->most_reuse);
    for (int index = tree->root; index >= 0; index--) {
        int node = tree->sequence[index], level = cuts->count;
        if (node >= tree->leaves)
            level = (int)smaller(tree->levels[tree_children(tree, node)->left],
                                 tree->levels[tree_children(tree, node)->right]);
        else
            for (uint64_t bits = cutter->reaches[node]; bits; bits &= bits - 1)
                level = (int)smaller(level, levels[__builtin_ctzll(bits)]);
        tree->levels[node] = level;
    }
    tree_add_up(tree);
}

static int find_cut(const struct cuts *cuts, int label)
{
    int place = 0;
    while (place < cuts->count && cuts->each[place].label != label)
        place++;
    return place;
}

void cutter_load(struct cutter *cutter, const struct cuts *cuts)
{
    for (int index = 0; index < cutter->cuts.count; index++) {
        int label = cutter->cuts.each[index].label;
        if (find_cut(cuts, label) == cuts->count)
            resize_label(cutter->tree, label, cutter->tree->network->extents[label]);
    }
    for (int index = 0; index < cuts->count; index++)
        resize_label(cutter->tree, cuts->each[index].label, cuts->each[index].piece);
    cutter->cuts = *cuts;
    count_runs(cutter);
}

static double all_penalties(const struct tree *tree)
{
    double penalty = 0;
    for (int node = tree->leaves; node <= tree->root; node++)
        penalty += burden_of_size(&tree->burden, tree->order.sizes[node]);
    return penalty;
}

static bool lacks_slices(const struct cutter *cutter)
{
    return cutter->slices < (double)cutter->tree->network->confines->min_slices;
}

bool cutter_is_done(const struct cutter *cutter)
{
    const struct tree *tree = cutter->tree;
    for (int node = tree->leaves; node <= tree->root; node++)
        if (tree->order.sizes[node] > tree->burden.width * (1 + ROUNDING))
            return false;
    return !lacks_slices(cutter);
}

static void share_out_step(struct cutter *cutter, int node, double relief)
{
    const struct tree *tree = cutter->tree;
    const uint64_t *own = tree_labels(tree, node);
    const uint64_t *left = tree_labels(tree, tree_children(tree, node)->left);
    const uint64_t *right = tree_labels(tree, tree_children(tree, node)->right);
    double burden = tree_burden(tree, node);
    double halved = tree->costs[node] * tree->burden.runs[tree->levels[node]];
    bool is_slight = relief == 0 && burden * tree->leaves < SLIGHT_SHARE * tree->order.cost;
    for (int word = 0; word < tree->words; word++) {
        uint64_t bits = (left[word] | right[word]) & (is_slight ? ~own[word] : ~0ULL);
        for (; bits; bits &= bits - 1) {
            struct label_shares *shares = &cutter->shares[word * 64 + __builtin_ctzll(bits)];
            bool stays = own[word] & bits & -bits;
            shares->reached += burden + (stays ? 0 : cutter->following[node]);
            shares->halved += halved;
            shares->relief += stays ? relief : 0;
        }
    }
}

static void take_survey(struct cutter *cutter)
{
    const struct tree *tree = cutter->tree;
    for (int label = 0; label < tree->network->label_count; label++)
        cutter->shares[label] = (struct label_shares){0};
    for (int index = 0; index <= tree->root; index++) {
        int node = tree->sequence[index], parent = tree->parents[node];
        if (node < tree->leaves)
            continue;
        double size = tree->order.sizes[node];
        cutter->following[node] =
            index == 0 ? 0 : cutter->following[parent] + tree_burden(tree, parent);
        share_out_step(cutter, node,
                       burden_of_size(&tree->burden, size) -
                           burden_of_size(&tree->burden, size / 2));
    }
}

// Cuts the label, other than `spared`, that adds the least work for the penalty that it saves. How
// much of the work that it does not reach would be repeated all the same is left to chance.
static bool add_cut(struct cutter *cutter, int spared, uint64_t *random)
{
    const struct tree *tree = cutter->tree;
    const struct network *network = tree->network;
    struct cuts cuts = cutter->cuts;
    double total = tree->order.cost, repeated = random_fraction(random), least = INFINITY;
    double least_relief = lacks_slices(cutter) ? 1e-9 * total : 0;
    int best = -1, ragged_count = 0;
    take_survey(cutter);
    for (int label = 0; label < network->label_count; label++) {
        struct label_shares own = cutter->shares[label];
        if (network->confines->roles[label] == ROLE_WHOLE || tree->extents[label] < 2 ||
            label == spared || own.relief + least_relief == 0)
            continue;
        double added =
            own.reached - own.halved + repeated * (total - own.reached) + LEAST_OVERHEAD * total;
        double score =
            added / (own.relief + least_relief) * (1 + SCORE_NOISE * random_fraction(random));
        best = score < least ? label : best;
        least = fmin(score, least);
    }
    int place = find_cut(&cuts, best);
    if (best < 0 || place == SLICING_MAX_LABELS)
        return false;
    for (int index = 0; index < cuts.count; index++)
        ragged_count += network->extents[cuts.each[index].label] % cuts.each[index].piece != 0;
    int64_t piece = place < cuts.count ? cuts.each[place].piece : network->extents[best];
    cuts.each[place] = (struct sliced_label){
        best, finer_piece(network->extents[best], piece, ragged_count < MAX_RAGGED_LABELS)};
    cuts.count += place == cuts.count;
    if (cutter->slices * count_of(cutter, cuts.each[place]) > MOST_SLICES)
        return false;
    cutter_load(cutter, &cuts);
    return true;
}

static void drop_cut(struct cutter *cutter, int place)
{
    struct cuts cuts = cutter->cuts;
    cuts.each[place] = cuts.each[--cuts.count];
    cutter_load(cutter, &cuts);
}

double cutter_swap(struct cutter *cutter, double coldness, double strictness, uint64_t *random)
{
    struct tree *tree = cutter->tree;
    count_runs(cutter);
    tree->burden.penalty = strictness * tree->order.cost;
    struct cuts before = cutter->cuts;
    double energy = lacks_slices(cutter) ? INFINITY : tree->order.cost + all_penalties(tree);
    // Half the slices, as many, or twice as many.
    double wanted = cutter->slices * exp2(random_index(random, 3) - 1) * 0.75;
    int spared = -1, changes = 1;
    if (before.count > 0 && wanted < cutter->slices) {
        int place = random_index(random, before.count);
        spared = before.each[place].label;
        drop_cut(cutter, place);
    }
    for (; (cutter->slices < wanted || lacks_slices(cutter)) && add_cut(cutter, spared, random);
         spared = -1)
        changes++;
    if (!(tree->order.cost + all_penalties(tree) <
          energy * pow(random_fraction(random), -1 / coldness)))
        cutter_load(cutter, &before);
    return changes * SWEEPS_PER_SWAP * moves_per_sweep(tree);
}

double cutter_finish(struct cutter *cutter, uint64_t *random)
{
    struct tree *tree = cutter->tree;
    count_runs(cutter);
    tree->burden.penalty = tree->order.cost;
    while (!cutter_is_done(cutter) && add_cut(cutter, -1, random))
        continue;
    const struct cuts all = cutter->cuts;
    for (int index = 0; index < all.count && cutter_is_done(cutter); index++) {
        struct cuts before = cutter->cuts;
        drop_cut(cutter, find_cut(&before, all.each[index].label));
        if (!cutter_is_done(cutter))
            cutter_load(cutter, &before);
    }
    tree->burden.penalty = tree->order.cost;
    return tree->order.cost + all_penalties(tree);
}
