// Joins a stored value that ends in a fold to the one step that reads it, in one of three ways:
//
// - as a broadcast, where that step goes over the folded labels again, as softmax does;
// - as a link of a chain, where it folds the same row as that step, as in a layer norm;
// - nested, where that step folds it in turn and it is larger than what it is made of.
//
// Whether a device does better with such a step whole or apart is for launches/ to say.
#include "planner/graph/building.h"

#include "shaders/launch.h"

enum { UNREAD = -1, SEVERAL = -2 };

struct merger {
    struct graph *graph;
    int *readers; // for each value, the step that needs it: a stored value's, or the root's
    const int *users;
    int *visits, visit; // for each value, the last walk through a region that met it
};

// What a step has to hold.
struct tally {
    const struct landmarks *landmarks;
    int inputs, nodes, constants;
    int leaves[STEP_MAX_TENSORS]; // the first of the inputs
    int inner_uses[STEP_MAX_INNER + 1];
};

static struct value *value_at(const struct merger *merger, int index)
{
    return &merger->graph->values[index];
}

static double size_of(const struct merger *merger, struct label_set labels)
{
    return labels_size(labels, merger->graph->problem->extents);
}

static bool has_all(struct label_set set, struct label_set wanted)
{
    bool has = true;
    for (int index = 0; index < wanted.count; index++)
        has &= labels_contain(set, wanted.labels[index]);
    return has;
}

// The region computes `root`, and starts from `total`.
// NOLINTNEXTLINE(misc-no-recursion): bounded by STEP_MAX_NODES
static void tally_value(struct merger *merger, int index, int root, int total, struct tally *tally)
{
    if (merger->visits[index] == merger->visit)
        return;
    merger->visits[index] = merger->visit;
    const struct value *value = value_at(merger, index);
    tally->nodes++;
    tally->constants += value->node.kind == NODE_CONSTANT;
    if (index == total)
        return;
    if (value->is_weight || (value->is_inner && index != root)) {
        for (int inner = 0; inner < tally->landmarks->inner_count; inner++)
            tally->inner_uses[inner] += tally->landmarks->inner[inner] ==
                                        (value->is_weight ? value->node.arguments[1] : index);
    } else if (value->node.kind == NODE_OPERAND || (value->is_stored && index != root)) {
        if (tally->inputs < STEP_MAX_TENSORS)
            tally->leaves[tally->inputs] = index;
        tally->inputs++;
    } else {
        for (int place = 0; place < value->node.argument_count; place++)
            tally_value(merger, value->node.arguments[place], root, total, tally);
    }
}

static void tally_finish(struct merger *merger, int root, int total, struct tally *tally)
{
    merger->visit++;
    tally_value(merger, root, root, total, tally);
}

static void tally_body(struct merger *merger, int fold, struct tally *tally)
{
    merger->visit++;
    tally_value(merger, value_at(merger, fold)->node.arguments[0], -1, -1, tally);
}

static int count_inner_uses(const struct tally *tally)
{
    return tally->inner_uses[0] + tally->inner_uses[1];
}

// Returns false if a nested value is read where it does not exist: outside the step's fold.
static bool tally_step(struct merger *merger, int step, struct tally *tally)
{
    const struct landmarks *landmarks = tally->landmarks;
    int misplaced = 0, freed[STEP_MAX_INNER] = {0};
    for (int inner = 0; inner < landmarks->inner_count; inner++) {
        int inputs = tally->inputs, uses = count_inner_uses(tally);
        tally_body(merger, landmarks->inner_folds[inner], tally);
        misplaced += count_inner_uses(tally) - uses;
        tally_finish(merger, landmarks->inner[inner], landmarks->inner_folds[inner], tally);
        freed[inner] = tally->inputs - inputs;
    }
    int inputs = tally->inputs;
    if (landmarks->fold >= 0)
        tally_body(merger, landmarks->fold, tally);
    // Taking a step apart hands values over in further inputs: here a fold's partial results.
    int reserved = landmarks->fold >= 0 && tally->inputs == inputs, uses = count_inner_uses(tally);
    tally_finish(merger, landmarks->row >= 0 ? landmarks->row : step, landmarks->fold, tally);
    if (landmarks->row >= 0)
        tally_finish(merger, step, landmarks->row, tally);
    misplaced += count_inner_uses(tally) - uses;
    for (int inner = 0; inner < landmarks->inner_count; inner++)
        if (tally->inner_uses[inner] > freed[inner])
            reserved += tally->inner_uses[inner] - freed[inner];
    return tally->inputs + reserved < STEP_MAX_TENSORS && tally->nodes < STEP_MAX_NODES &&
           tally->constants <= STEP_MAX_CONSTANTS &&
           (misplaced == 0 || !landmarks_are_nested(merger->graph, landmarks));
}

static bool step_fits(struct merger *merger, int step)
{
    struct landmarks landmarks = graph_landmarks(merger->graph, step, true);
    return landmarks.inner_count <= STEP_MAX_INNER &&
           tally_step(merger, step, &(struct tally){&landmarks});
}

// A stored value's step, and the step that reads it, as they are before any merging.
struct pairing {
    int value, step;
    struct landmarks own_landmarks, reader_landmarks;
    struct tally own, reader;
};

static void describe_pairing(struct merger *merger, int value, int step, struct pairing *pairing)
{
    *pairing = (struct pairing){value,
                                step,
                                graph_landmarks(merger->graph, value, true),
                                graph_landmarks(merger->graph, step, true),
                                {&pairing->own_landmarks},
                                {&pairing->reader_landmarks}};
    tally_step(merger, value, &pairing->own);
    tally_step(merger, step, &pairing->reader);
}

static bool reader_has(const struct pairing *pairing, int leaf)
{
    for (int index = 0; index < pairing->reader.inputs; index++)
        if (pairing->reader.leaves[index] == leaf)
            return true;
    return false;
}

// Whether putting the fold off keeps no larger intermediate alive for longer, and reads nothing
// more that the result overwrites.
static bool can_wait(const struct merger *merger, const struct pairing *pairing)
{
    for (int index = 0; index < pairing->own.inputs; index++) {
        const struct value *leaf = value_at(merger, pairing->own.leaves[index]);
        bool is_larger =
            leaf->is_stored && !has_all(value_at(merger, pairing->value)->labels, leaf->labels);
        if ((is_larger || leaf->overlap != OVERLAP_NONE) &&
            !reader_has(pairing, pairing->own.leaves[index]))
            return false;
    }
    return true;
}

static struct label_set result_labels(const struct merger *merger, int step)
{
    return step_result_of(merger->graph, step)->labels;
}

static bool can_broadcast(const struct merger *merger, const struct pairing *pairing)
{
    struct label_set kept = value_at(merger, pairing->value)->labels,
                     folded = value_at(merger, pairing->own_landmarks.fold)->node.folded,
                     all = result_labels(merger, pairing->step);
    return folded.count > 0 && kept.count + folded.count == all.count && has_all(all, folded) &&
           can_wait(merger, pairing);
}

static bool can_chain(const struct merger *merger, const struct pairing *pairing)
{
    const struct value *own = value_at(merger, pairing->own_landmarks.fold),
                       *other = value_at(merger, pairing->reader_landmarks.fold);
    bool shares_row = false;
    for (int index = 0; index < pairing->own.inputs; index++)
        shares_row |= reader_has(pairing, pairing->own.leaves[index]) &&
                      has_all(value_at(merger, pairing->own.leaves[index])->labels, own->labels);
    return shares_row && other->order == ORDER_NONE && own->node.folded.count > 0 &&
           labels_equal(own->labels, other->labels) &&
           labels_equal(own->node.folded, other->node.folded) &&
           !landmarks_are_nested(merger->graph, &pairing->reader_landmarks) &&
           can_wait(merger, pairing);
}

// Of the tensors that a value is made of, but for others like it, which may be nested too.
static double size_of_sources(const struct merger *merger, const struct pairing *pairing)
{
    double size = 0;
    for (int index = 0; index < pairing->own.inputs; index++) {
        const struct value *leaf = value_at(merger, pairing->own.leaves[index]);
        if (!labels_equal(leaf->labels, value_at(merger, pairing->value)->labels))
            size += size_of(merger, leaf->labels);
    }
    return size;
}

// A network's steps stay as they are, since its order was chosen with their sizes in mind.
static bool can_nest(const struct merger *merger, const struct pairing *pairing, int fold)
{
    const struct landmarks *reader = &pairing->reader_landmarks;
    const struct value *value = value_at(merger, pairing->value),
                       *inner = value_at(merger, pairing->own_landmarks.fold);
    struct label_set folded = value_at(merger, fold)->node.folded;
    bool is_like_others = reader->inner_count == 0 ||
                          labels_equal(value_at(merger, reader->inner[0])->labels, value->labels);
    enum placing order = value_at(merger, fold)->order;
    return reader->row < 0 && is_like_others && inner->order == ORDER_NONE &&
           (order == ORDER_NONE || order == ORDER_SORT) && !inner->is_partial &&
           inner->node.folded.count == 1 && folded.count > 0 && has_all(value->labels, folded) &&
           result_labels(merger, pairing->step).count + folded.count < GROUP_MAX_RANK &&
           size_of(merger, value->labels) > size_of_sources(merger, pairing);
}

static void try_merging(struct merger *merger, int index)
{
    struct value *value = value_at(merger, index);
    struct pairing pairing;
    describe_pairing(merger, index, merger->readers[index], &pairing);
    int fold = pairing.reader_landmarks.fold;
    if (pairing.own_landmarks.fold < 0 || value->is_table ||
        value_at(merger, pairing.own_landmarks.fold)->order != ORDER_NONE)
        return;
    value->is_broadcast = fold < 0 && can_broadcast(merger, &pairing);
    value->is_inner =
        fold >= 0 && (can_chain(merger, &pairing) || can_nest(merger, &pairing, fold));
    value->is_stored = !value->is_broadcast && !value->is_inner;
    if (!value->is_stored && !step_fits(merger, pairing.step)) {
        value->is_stored = true;
        value->is_broadcast = value->is_inner = false;
    }
}

// Whether the fold sums the products of a softmax over its own labels, whose scores serve nothing
// else.
static bool sums_by_softmax(const struct merger *merger, int fold, int share)
{
    const struct node *sum = &value_at(merger, fold)->node;
    const struct value *product = value_at(merger, sum->arguments[0]);
    const int *factors = product->node.arguments, *parts = value_at(merger, share)->node.arguments;
    return sum->reduction == REDUCTION_SUM && product->node.function == FUNCTION_MULTIPLY &&
           !product->is_stored && (factors[0] == share) != (factors[1] == share) &&
           labels_equal(value_at(merger, parts[0])->node.folded, sum->folded) &&
           merger->users[sum->arguments[0]] == 1 && merger->users[share] == 1 &&
           merger->users[parts[1]] == 2 && value_at(merger, parts[1])->is_stored;
}

static void try_weighing(struct merger *merger, int index)
{
    struct value *share = value_at(merger, index);
    struct value *total = value_at(merger, share->node.arguments[0]),
                 *score = value_at(merger, share->node.arguments[1]);
    struct pairing pairing;
    describe_pairing(merger, share->node.arguments[1], merger->readers[index], &pairing);
    int fold = pairing.reader_landmarks.fold;
    // A row of scores has to be stored if the step is taken apart.
    if (fold < 0 || pairing.own_landmarks.fold < 0 || pairing.reader_landmarks.inner_count > 0 ||
        !sums_by_softmax(merger, fold, index) || !can_nest(merger, &pairing, fold) ||
        size_of(merger, total->node.folded) > size_of_sources(merger, &pairing))
        return;
    const struct value before[] = {*share, *total, *score};
    share->is_stored = total->is_stored = score->is_stored = false;
    share->is_weight = score->is_inner = true;
    if (step_fits(merger, pairing.step))
        return;
    *share = before[0];
    *total = before[1];
    *score = before[2];
}

// From the root down, so that a value's readers are settled when it is reached.
vke_status graph_merge(struct graph *graph, const int *users)
{
    struct merger merger = {graph, .users = users};
    TRY(ARENA_NEW(graph->arena, merger.readers, graph->count));
    TRY(ARENA_NEW(graph->arena, merger.visits, graph->count));
    for (int index = 0; index < graph->count; index++)
        merger.readers[index] = UNREAD;
    for (int index = graph->root; index >= 0; index--) {
        struct value *value = &graph->values[index];
        TRY(watch_check(graph->watch));
        if (users[index] == 0)
            continue;
        if (merger.readers[index] >= 0 && value->node.function == FUNCTION_SCALED_SHARE)
            try_weighing(&merger, index);
        if (merger.readers[index] >= 0 && value->is_stored)
            try_merging(&merger, index);
        int reader = value_has_step(graph, index) ? index : merger.readers[index];
        for (int place = 0; place < value->node.argument_count; place++) {
            int *known = &merger.readers[value->node.arguments[place]];
            *known = *known == UNREAD || *known == reader ? reader : SEVERAL;
        }
    }
    return VKE_OK;
}
