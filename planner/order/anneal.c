// The moves of simulated annealing. A rotation, after Kalachev, Panteleev and Yung, turns
// ((stays, leaves), enters) into ((stays, enters), leaves), so that only the inner node's labels
// change. A slide is many rotations that carry one small subtree along, and is judged as a whole:
// it moves a term across a wide cut, which single rotations would have to climb.
#include "planner/order/search.h"

enum {
    TOLERANCES = 64, // random factors by which a move may make its steps dearer
    SLIDER_MAX_LABELS = 12,
    SLIDE_MAX_LENGTH = 512,
};

struct rotation {
    int outer, inner, stays, leaves, enters;
    double size, inner_cost, outer_cost; // afterwards
    int level;
};

static inline struct rotation weigh_rotation(const struct tree *tree, int leaves, int enters)
{
    struct rotation made = {tree->parents[enters], tree->parents[leaves],
                            tree_sibling(tree, leaves), leaves, enters};
    const uint64_t *staying = tree_labels(tree, made.stays), *leaving = tree_labels(tree, leaves);
    const uint64_t *entering = tree_labels(tree, enters), *outer = tree_labels(tree, made.outer);
    const double *sizes = tree->order.sizes, *costs = tree->costs;
    double shared = 1, folded = 1;
    for (int word = 0; word < tree->words; word++) {
        for (uint64_t both = staying[word] & entering[word]; both; both &= both - 1) {
            int bit = __builtin_ctzll(both);
            double extent = tree->extents[word * 64 + bit];
            shared *= extent;
            folded *= (leaving[word] | outer[word]) >> bit & 1 ? 1 : extent;
        }
    }
    made.inner_cost = sizes[made.stays] / shared * sizes[enters];
    made.outer_cost = costs[made.outer] / folded * (costs[made.inner] / sizes[made.inner]);
    made.size = made.inner_cost / folded;
    made.level = tree->levels[made.stays] < tree->levels[enters] ? tree->levels[made.stays]
                                                                 : tree->levels[enters];
    return made;
}

static inline void replace_child(struct tree *tree, int node, int child, int other)
{
    struct pair *children = tree_children(tree, node);
    *(children->left == child ? &children->left : &children->right) = other;
    tree->parents[other] = node;
}

static inline void rotate(struct tree *tree, struct rotation rotation)
{
    const uint64_t *stays = tree_labels(tree, rotation.stays);
    const uint64_t *leaves = tree_labels(tree, rotation.leaves);
    const uint64_t *enters = tree_labels(tree, rotation.enters);
    const uint64_t *outer = tree_labels(tree, rotation.outer);
    uint64_t *restrict inner = tree_labels(tree, rotation.inner);
    for (int word = 0, words = tree->words; word < words; word++)
        inner[word] = (stays[word] | enters[word]) & (leaves[word] | outer[word]);
    tree->order.sizes[rotation.inner] = rotation.size;
    tree->costs[rotation.inner] = rotation.inner_cost;
    tree->costs[rotation.outer] = rotation.outer_cost;
    tree->levels[rotation.inner] = rotation.level;
    replace_child(tree, rotation.inner, rotation.leaves, rotation.enters);
    replace_child(tree, rotation.outer, rotation.enters, rotation.leaves);
}

static inline void rotate_if_cheap(struct tree *tree, struct rotation rotation, double tolerance)
{
    const struct burden *burden = &tree->burden;
    double before = tree_burden(tree, rotation.inner) + tree_burden(tree, rotation.outer) +
                    burden_of_size(burden, tree->order.sizes[rotation.inner]);
    double after = burden_of_step(burden, rotation.inner_cost, rotation.level) +
                   burden_of_step(burden, rotation.outer_cost, tree->levels[rotation.outer]) +
                   burden_of_size(burden, rotation.size);
    if (after < before * tolerance)
        rotate(tree, rotation);
}

static void draw_tolerances(double coldness, uint64_t *random, double tolerances[TOLERANCES])
{
    for (int index = 0; index < TOLERANCES; index++)
        tolerances[index] = pow((index + random_fraction(random)) / TOLERANCES, -1 / coldness);
}

void tree_sweep(struct tree *tree, double coldness, int sweeps, uint64_t *random)
{
    double tolerances[TOLERANCES];
    draw_tolerances(coldness, random, tolerances);
    for (int sweep = 0; sweep < sweeps; sweep++) {
        for (int node = tree->leaves; node <= tree->root; node++) {
            uint64_t bits = random_next(random);
            struct pair outer = *tree_children(tree, node);
            bool is_left = outer.right < tree->leaves || (outer.left >= tree->leaves && bits & 1);
            int child = is_left ? outer.left : outer.right;
            if (child < tree->leaves)
                continue;
            struct pair inner = *tree_children(tree, child);
            rotate_if_cheap(tree,
                            weigh_rotation(tree, bits & 2 ? inner.right : inner.left,
                                           is_left ? outer.right : outer.left),
                            tolerances[(bits >> 2) % TOLERANCES]);
        }
    }
}

// A slider sits on the edge above some node. Sets of its labels are bits, in the order of `labels`.
struct slide {
    struct tree *tree;
    int slider, count, labels[SLIDER_MAX_LABELS];
    int guide; // the label that it follows
    int edge;  // as the tree has it now
    bool is_rising;
    unsigned behind; // the labels that terms on the side which it comes from have
    double passed,
        change; // of the burden of what it has passed: as it is, and by how much it grows
    int length, route[SLIDE_MAX_LENGTH]; // for each rotation RISE, TURN, or the node to go down to
};

enum { RISE = -1, TURN = -2 };

static bool take_labels(struct slide *slide)
{
    const uint64_t *bits = tree_labels(slide->tree, slide->slider);
    slide->count = 0;
    for (int word = 0; word < slide->tree->words; word++) {
        for (uint64_t left = bits[word]; left; left &= left - 1) {
            if (slide->count == SLIDER_MAX_LABELS)
                return false;
            slide->labels[slide->count++] = word * 64 + __builtin_ctzll(left);
        }
    }
    return slide->count > 0;
}

static inline unsigned labels_at(const struct slide *slide, int node)
{
    unsigned set = 0;
    for (int index = 0; index < slide->count; index++)
        set |= (unsigned)tree_has_label(slide->tree, node, slide->labels[index]) << index;
    return set;
}

static inline double size_of(const struct slide *slide, unsigned set)
{
    double size = 1;
    for (; set; set &= set - 1)
        size *= slide->tree->extents[slide->labels[__builtin_ctz(set)]];
    return size;
}

// Whether the guide leads to the first of two edges, of which at least one has it.
static inline bool leads_to_first(const struct slide *slide, int first, int second,
                                  uint64_t *random)
{
    return tree_has_label(slide->tree, first, slide->guide) &&
           (!tree_has_label(slide->tree, second, slide->guide) || random_next(random) & 1);
}

// Passes one step. Returns the burden of the slider's own step on the next edge.
static inline double pass_step(struct slide *slide, uint64_t *random)
{
    const struct tree *tree = slide->tree;
    const struct burden *burden = &tree->burden;
    int step = slide->is_rising ? tree->parents[slide->edge] : slide->edge;
    struct pair ways = slide->is_rising ? (struct pair){step, tree_sibling(tree, slide->edge)}
                                        : *tree_children(tree, step);
    bool is_first = leads_to_first(slide, ways.left, ways.right, random);
    int next = is_first ? ways.left : ways.right;
    slide->route[slide->length++] = !slide->is_rising ? next : is_first ? RISE : TURN;
    slide->is_rising &= is_first;

    unsigned ahead = labels_at(slide, next),
             aside = labels_at(slide, ways.left + ways.right - next);
    unsigned before = ahead | aside, after = slide->behind |= aside;
    double cost = tree->costs[step], size = tree->order.sizes[next];
    slide->passed += tree_burden(tree, step);
    slide->change += (size_of(slide, after & ~before) / size_of(slide, before & ~after) - 1) *
                     cost * burden->runs[tree->levels[step]];
    if (burden->penalty > 0)
        slide->change += burden_of_size(burden, size * size_of(slide, after & ~ahead) /
                                                    size_of(slide, ahead & ~after)) -
                         burden_of_size(burden, tree->order.sizes[slide->edge]);
    slide->edge = next;
    return burden_of_step(burden, size * size_of(slide, ~ahead & ((1U << slide->count) - 1)),
                          tree->levels[next]);
}

static void follow_route(const struct slide *slide, int length)
{
    struct tree *tree = slide->tree;
    for (const int *way = slide->route; way < slide->route + length; way++) {
        int slider = slide->slider;
        rotate(tree, *way >= 0
                         ? weigh_rotation(tree, tree_sibling(tree, *way), slider)
                         : weigh_rotation(tree, *way == RISE ? slider : tree_sibling(tree, slider),
                                          tree_sibling(tree, tree->parents[slider])));
    }
}

// Goes to the end of the guide, and stops at the best place on the way. Returns the rotations made.
static int slide_if_cheap(struct slide *slide, double tolerance, uint64_t *random)
{
    const struct tree *tree = slide->tree;
    int parent = tree->parents[slide->slider], sibling = tree_sibling(tree, slide->slider);
    slide->guide = slide->labels[random_index(random, slide->count)];
    slide->is_rising = leads_to_first(slide, parent, sibling, random);
    slide->edge = slide->is_rising ? parent : sibling;
    slide->behind = labels_at(slide, slide->is_rising ? sibling : parent);
    slide->passed = tree_burden(tree, parent);
    slide->change = -slide->passed;
    double best = 0;
    int length = 0;
    while (slide->length < SLIDE_MAX_LENGTH &&
           (slide->is_rising ? slide->edge != tree->root : slide->edge >= tree->leaves)) {
        double own = pass_step(slide, random);
        double score = slide->change + own - (tolerance - 1) * slide->passed;
        if (score < best) {
            best = score;
            length = slide->length;
        }
    }
    follow_route(slide, length);
    return length;
}

double tree_slide(struct tree *tree, double coldness, int count, uint64_t *random)
{
    double tolerances[TOLERANCES];
    draw_tolerances(coldness, random, tolerances);
    struct slide slide = {tree};
    int64_t passed = 0, rotations = count;
    for (int index = 0; index < count; index++) {
        slide.slider = random_index(random, tree->root);
        slide.length = 0;
        // One that a sliced label reaches would change how often the steps that it passes run.
        if (tree->burden.runs[tree->levels[slide.slider]] > 1 || !take_labels(&slide))
            continue;
        rotations += slide_if_cheap(&slide, tolerances[index % TOLERANCES], random);
        passed += slide.length;
    }
    return (double)passed + (double)rotations * moves_per_sweep(tree) / tree->leaves;
}
