#include "planner/graph/hiding.h"

#include "planner/graph/origins.h"
#include "planner/labels.h"
#include "planner/magnitudes.h"

#include <math.h>

// The exponential of minus this is 0 in every type.
#define GAP 800.0

enum {
    // Longer formulas, and those with more masks in a softmax or more positions, are left alone.
    MOST_NODES = 256,
    MOST_MASKS = 8,
    MOST_POSITIONS = 8,
    MOST_LOOKS = 1 << 17, // at the masks, in search of a score for each row
    NODES_PER_MASK = 4,
    EITHER = -1,
};

// A range of each of the problem's positions.
struct box {
    struct bounds ranges[MOST_POSITIONS];
};

struct finder {
    const struct problem *problem;
    const struct node *nodes;
    struct box whole;
    enum origin *origins;
    int uses[MOST_NODES];
    struct bounds bounds[MOST_NODES];

    // Of the softmax in hand.
    int softmax, mask_count, looks;
    int masks[MOST_MASKS], hides_at[MOST_MASKS]; // the value at which each hides, or EITHER
    bool is_in_mask[MOST_NODES];
};

static bool is_mask(const struct finder *finder, int index)
{
    return finder->origins[index] != FROM_DATA &&
           function_gives_truth(finder->nodes[index].function);
}

// Lists the outermost masks that the softmax's scores are a function of, and nothing else is.
static void list_masks(struct finder *finder)
{
    bool is_reached[MOST_NODES] = {0};
    is_reached[finder->nodes[finder->softmax].arguments[0]] = true;
    finder->mask_count = 0;
    for (int index = finder->softmax - 1; index >= 0; index--) {
        const struct node *node = &finder->nodes[index];
        if (!is_reached[index] || node->kind != NODE_FUNCTION || finder->uses[index] > 1)
            continue;
        if (is_mask(finder, index) && finder->mask_count < MOST_MASKS)
            finder->masks[finder->mask_count++] = index;
        else
            for (int place = 0; place < node->argument_count; place++)
                is_reached[node->arguments[place]] = true;
    }
}

// Nothing is known of real operands if `magnitude` is 0.
static struct bounds bound_node(const struct finder *finder, const struct node *node,
                                const struct box *box, double magnitude)
{
    return node->kind == NODE_INDEX
               ? bounds_in_type(node->type, box->ranges[node->slot])
               : bound_in_problem(finder->problem, node, finder->bounds, magnitude);
}

// Of the softmax's scores, where each mask has the value that is given for it.
static struct bounds bound_scores(struct finder *finder, const int values[MOST_MASKS],
                                  double magnitude)
{
    for (int index = 0; index < finder->softmax; index++) {
        finder->bounds[index] =
            bound_node(finder, &finder->nodes[index], &finder->whole, magnitude);
        for (int mask = 0; mask < finder->mask_count; mask++)
            if (finder->masks[mask] == index && values[mask] != EITHER)
                finder->bounds[index] = bounds_between(values[mask], values[mask]);
    }
    return finder->bounds[finder->nodes[finder->softmax].arguments[0]];
}

// Where one mask has the value, whatever the others have.
static double highest_score(struct finder *finder, int mask, int value, double magnitude)
{
    int values[MOST_MASKS];
    for (int other = 0; other < MOST_MASKS; other++)
        values[other] = other == mask ? value : EITHER;
    struct bounds scores = bound_scores(finder, values, magnitude);
    return scores.is_known ? scores.high : INFINITY;
}

// Sets `hides_at`. Returns whether a mask hides, and all that they hide is far below the rest.
static bool find_gap(struct finder *finder, double magnitude)
{
    int shows_at[MOST_MASKS] = {0};
    double highest = NAN;
    for (int mask = 0; mask < finder->mask_count; mask++) {
        double high[] = {highest_score(finder, mask, 0, magnitude),
                         highest_score(finder, mask, 1, magnitude)};
        int lower = high[1] < high[0];
        bool hides = high[lower] < -GAP && high[!lower] >= -GAP;
        finder->hides_at[mask] = hides ? lower : EITHER;
        shows_at[mask] = hides ? !lower : EITHER;
        highest = hides ? fmax(highest, high[lower]) : highest;
    }
    struct bounds shown = bound_scores(finder, shows_at, magnitude);
    return shown.is_known && highest + GAP < shown.low;
}

enum sight { SEES_NONE, SEES_SOME, SEES_ALL };

static enum sight look_at(struct finder *finder, const struct box *box)
{
    enum sight sight = SEES_ALL;
    if (++finder->looks > MOST_LOOKS)
        return SEES_NONE;
    for (int index = 0; index < finder->softmax; index++)
        if (finder->is_in_mask[index])
            finder->bounds[index] = bound_node(finder, &finder->nodes[index], box, 0);
    for (int mask = 0; mask < finder->mask_count; mask++) {
        struct bounds value = finder->bounds[finder->masks[mask]];
        if (finder->hides_at[mask] == EITHER)
            continue;
        if (!bounds_are_one_value(value))
            sight = SEES_SOME;
        else if (value.low == finder->hides_at[mask])
            return SEES_NONE;
    }
    return sight;
}

static bool is_folded(const struct finder *finder, int slot)
{
    return labels_contain(finder->nodes[finder->softmax].folded,
                          finder->problem->positions[slot].axes[0].label);
}

// Halves the longest of the folded ranges that the masks have, or of the others, if there is one.
static bool halve(const struct finder *finder, const struct box *box, bool folded,
                  struct box halves[2])
{
    double longest = 0;
    for (int index = 0; index < finder->softmax; index++) {
        int slot = finder->nodes[index].slot;
        if (!finder->is_in_mask[index] || finder->nodes[index].kind != NODE_INDEX ||
            is_folded(finder, slot) != folded ||
            box->ranges[slot].high - box->ranges[slot].low <= longest)
            continue;
        longest = box->ranges[slot].high - box->ranges[slot].low;
        halves[0] = halves[1] = *box;
        halves[0].ranges[slot].high = box->ranges[slot].low + floor(longest / 2);
        halves[1].ranges[slot].low = halves[0].ranges[slot].high + 1;
    }
    return longest > 0;
}

// NOLINTBEGIN(misc-no-recursion): each level halves a range

// Narrows the box's folded ranges to the first scores that its one row sees.
static bool find_seen(struct finder *finder, struct box *box)
{
    struct box halves[2] = {0};
    enum sight sight = look_at(finder, box);
    if (sight != SEES_SOME || !halve(finder, box, true, halves))
        return sight == SEES_ALL;
    for (int half = 0; half < 2; half++) {
        *box = halves[half];
        if (find_seen(finder, box))
            return true;
    }
    return false;
}

// Under a band of positions, the first score of the last row is one that many rows before it see.
static bool each_row_sees(struct finder *finder, const struct box *rows)
{
    struct box column = *rows, halves[2] = {0};
    for (int slot = 0; slot < finder->problem->positions_count; slot++)
        if (finder->whole.ranges[slot].is_known && !is_folded(finder, slot))
            column.ranges[slot].low = rows->ranges[slot].high;
    if (!find_seen(finder, &column))
        return false;
    for (int slot = 0; slot < finder->problem->positions_count; slot++) {
        if (finder->whole.ranges[slot].is_known && is_folded(finder, slot))
            column.ranges[slot].high = column.ranges[slot].low;
        else
            column.ranges[slot] = rows->ranges[slot];
    }
    return look_at(finder, &column) == SEES_ALL ||
           (halve(finder, rows, false, halves) && each_row_sees(finder, &halves[0]) &&
            each_row_sees(finder, &halves[1]));
}
// NOLINTEND(misc-no-recursion)

static void mark_hiding_masks(struct finder *finder)
{
    for (int index = 0; index < finder->softmax; index++)
        finder->is_in_mask[index] = false;
    for (int mask = 0; mask < finder->mask_count; mask++)
        finder->is_in_mask[finder->masks[mask]] = finder->hides_at[mask] != EITHER;
    for (int index = finder->softmax - 1; index >= 0; index--)
        for (int place = 0; place < finder->nodes[index].argument_count; place++)
            finder->is_in_mask[finder->nodes[index].arguments[place]] |= finder->is_in_mask[index];
}

static vke_status find_in_softmax(struct arena *arena, struct finder *finder, double least,
                                  double *bound, struct hiding *hiding)
{
    double magnitude = *bound;
    int before = hiding->count;
    list_masks(finder);
    while (magnitude >= least && !find_gap(finder, magnitude))
        magnitude /= 2;
    for (int mask = 0; magnitude >= least && mask < finder->mask_count; mask++) {
        int value = finder->hides_at[mask];
        if (value == EITHER || highest_score(finder, mask, value, 0) == -INFINITY)
            continue;
        TRY(ARENA_GROW(arena, hiding->each, hiding->count));
        hiding->each[hiding->count++] =
            (struct hidden_scores){finder->softmax, finder->masks[mask], value == 1};
    }
    if (hiding->count == before)
        return VKE_OK;
    mark_hiding_masks(finder);
    if (each_row_sees(finder, &finder->whole))
        *bound = magnitude;
    else
        hiding->count = before;
    return VKE_OK;
}

vke_status hiding_find(struct arena *arena, const struct problem *problem, double least,
                       double *bound, struct hiding *hiding)
{
    struct finder *finder = NULL;
    if (problem->formula.count > MOST_NODES || problem->positions_count > MOST_POSITIONS)
        return VKE_OK;
    TRY(ARENA_NEW(arena, finder, 1));
    TRY(find_origins(arena, &problem->formula, &finder->origins));
    finder->problem = problem;
    finder->nodes = problem->formula.nodes;
    for (const struct node *node = finder->nodes; node <= formula_root(&problem->formula); node++)
        for (int place = 0; place < node->argument_count; place++)
            finder->uses[node->arguments[place]]++;
    for (int index = 0; index < problem->formula.count; index++) {
        const struct node *node = &finder->nodes[index];
        if (node->kind == NODE_INDEX)
            finder->whole.ranges[node->slot] = bounds_between(
                0, (double)problem->extents[problem->positions[node->slot].axes[0].label] - 1);
        if (node->kind == NODE_REDUCTION && node->reduction == REDUCTION_SOFTMAX) {
            finder->softmax = index;
            TRY(find_in_softmax(arena, finder, least, bound, hiding));
        }
    }
    return VKE_OK;
}

static int append(struct formula *formula, struct node node)
{
    formula->nodes[formula->count] = node;
    return formula->count++;
}

static void hide_scores(struct formula *made, int mask, bool are_where_true, struct node *softmax)
{
    enum value_type type = made->nodes[softmax->arguments[0]].type;
    struct node where = {NODE_FUNCTION, type, FUNCTION_WHERE, .argument_count = 3};
    where.arguments[0] = append(made, (struct node){NODE_FUNCTION, type, FUNCTION_CAST,
                                                    .argument_count = 1, .arguments = {mask}});
    where.arguments[are_where_true ? 1 : 2] =
        append(made, (struct node){NODE_CONSTANT, type, .number = {-INFINITY}});
    where.arguments[are_where_true ? 2 : 1] = softmax->arguments[0];
    softmax->arguments[0] = append(made, where);
}

// Within the scores a mask becomes the number that shows them, and its own node comes just before.
vke_status hiding_apply(struct arena *arena, struct hiding hiding, struct formula *formula)
{
    struct formula made = {0};
    int *moved = NULL;
    if (hiding.count == 0)
        return VKE_OK;
    TRY(ARENA_NEW(arena, moved, formula->count));
    TRY(ARENA_NEW(arena, made.nodes, formula->count + NODES_PER_MASK * hiding.count));
    const struct hidden_scores *end = hiding.each + hiding.count;
    for (int index = 0; index < formula->count; index++) {
        struct node node = formula->nodes[index];
        for (int place = 0; place < node.argument_count; place++)
            node.arguments[place] = moved[node.arguments[place]];
        for (const struct hidden_scores *hidden = hiding.each; hidden < end; hidden++) {
            if (hidden->softmax == index)
                hide_scores(&made, moved[hidden->mask] - 1, hidden->are_where_true, &node);
            if (hidden->mask != index)
                continue;
            append(&made, node);
            node = (struct node){NODE_CONSTANT, node.type,
                                 .number = number_in_type(!hidden->are_where_true, node.type)};
        }
        moved[index] = append(&made, node);
    }
    *formula = made;
    return VKE_OK;
}
