// Joins a stored value that ends in a fold to the one step that reads it, in one of three ways:
//
// - as a broadcast, where that step goes over the folded labels again, as softmax does;
// - as a link of a chain, where it folds the same row as that step, as in a layer norm;
// - nested, where that step folds it in turn and it is larger than what it is made of.
//
// Whether a device does better with such a step whole or apart is for launches/ to say.
#include "planner/graph/building.h"
#include "planner/graph/tally.h"

#include "shaders/launch.h"

enum { UNREAD = -1, SEVERAL = -2 };

struct merger {
    struct graph *graph;
    int *readers; // for each value, the step that needs it: a stored value's, or the root's
    const int *users;
    struct tallier tallier;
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

// A stored value's step, and the step that reads it, as they are before any merging.
struct pairing {
    int value, step;
    struct tally own, reader;
};

static void describe_pairing(struct merger *merger, int value, int step, struct pairing *pairing)
{
    *pairing = (struct pairing){value, step, tally_step(&merger->tallier, value),
                                tally_step(&merger->tallier, step)};
}

static bool reader_has(const struct pairing *pairing, int leaf)
{
    for (int index = 0; index < pairing->reader.input_count; index++)
        if (pairing->reader.inputs[index].value == leaf)
            return true;
    return false;
}

// Whether putting the fold off keeps no larger intermediate alive for longer, and reads nothing
// more that the result overwrites.
static bool can_wait(const struct merger *merger, const struct pairing *pairing)
{
    for (int index = 0; index < pairing->own.input_count; index++) {
        const struct value *leaf = value_at(merger, pairing->own.inputs[index].value);
        bool is_larger =
            leaf->is_stored && !has_all(value_at(merger, pairing->value)->labels, leaf->labels);
        if ((is_larger || leaf->overlap != OVERLAP_NONE) &&
            !reader_has(pairing, pairing->own.inputs[index].value))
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
                     folded = value_at(merger, pairing->own.landmarks.fold)->node.folded,
                     all = result_labels(merger, pairing->step);
    return folded.count > 0 && kept.count + folded.count == all.count && has_all(all, folded) &&
           can_wait(merger, pairing);
}

static bool can_chain(const struct merger *merger, const struct pairing *pairing)
{
    const struct value *own = value_at(merger, pairing->own.landmarks.fold),
                       *other = value_at(merger, pairing->reader.landmarks.fold);
    bool shares_row = false;
    for (int index = 0; index < pairing->own.input_count; index++)
        shares_row |=
            reader_has(pairing, pairing->own.inputs[index].value) &&
            has_all(value_at(merger, pairing->own.inputs[index].value)->labels, own->labels);
    return shares_row && other->order == ORDER_NONE && own->node.folded.count > 0 &&
           labels_equal(own->labels, other->labels) &&
           labels_equal(own->node.folded, other->node.folded) &&
           !landmarks_are_nested(merger->graph, &pairing->reader.landmarks) &&
           can_wait(merger, pairing);
}

// Of the tensors that a value is made of, but for others like it, which may be nested too.
static double size_of_sources(const struct merger *merger, const struct pairing *pairing)
{
    double size = 0;
    for (int index = 0; index < pairing->own.input_count; index++) {
        const struct value *leaf = value_at(merger, pairing->own.inputs[index].value);
        if (!labels_equal(leaf->labels, value_at(merger, pairing->value)->labels))
            size += size_of(merger, leaf->labels);
    }
    return size;
}

// A network's steps stay as they are, since its order was chosen with their sizes in mind.
static bool can_nest(const struct merger *merger, const struct pairing *pairing, int fold)
{
    const struct landmarks *reader = &pairing->reader.landmarks;
    const struct value *value = value_at(merger, pairing->value),
                       *inner = value_at(merger, pairing->own.landmarks.fold);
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
    int fold = pairing.reader.landmarks.fold;
    if (pairing.own.landmarks.fold < 0 || value->is_table ||
        value_at(merger, pairing.own.landmarks.fold)->order != ORDER_NONE)
        return;
    value->is_broadcast = fold < 0 && can_broadcast(merger, &pairing);
    value->is_inner =
        fold >= 0 && (can_chain(merger, &pairing) || can_nest(merger, &pairing, fold));
    value->is_stored = !value->is_broadcast && !value->is_inner;
    if (!value->is_stored && !step_fits(&merger->tallier, pairing.step)) {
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
    int fold = pairing.reader.landmarks.fold;
    // A row of scores has to be stored if the step is taken apart.
    if (fold < 0 || pairing.own.landmarks.fold < 0 || pairing.reader.landmarks.inner_count > 0 ||
        !sums_by_softmax(merger, fold, index) || !can_nest(merger, &pairing, fold) ||
        size_of(merger, total->node.folded) > size_of_sources(merger, &pairing))
        return;
    const struct value before[] = {*share, *total, *score};
    share->is_stored = total->is_stored = score->is_stored = false;
    share->is_weight = score->is_inner = true;
    if (step_fits(&merger->tallier, pairing.step))
        return;
    *share = before[0];
    *total = before[1];
    *score = before[2];
}

// From the root down, so that a value's readers are settled when it is reached.
vke_status graph_merge(struct graph *graph, const int *users)
{
    struct merger merger = {graph, .users = users, .tallier = {graph}};
    TRY(ARENA_NEW(graph->arena, merger.readers, graph->count));
    TRY(ARENA_NEW(graph->arena, merger.tallier.visits, graph->count));
    for (int index = 0; index < graph->count; index++)
        merger.readers[index] = UNREAD;
    for (int index = graph->root; index >= 0; index--) {
        struct value *value = &graph->values[index];
        TRY(watch_check(graph->watch));
        if (users[index] == 0)
            continue;
        // A step that writes an unfolded value runs over its positions, and not over its labels.
        bool may_merge = merger.readers[index] >= 0 && value->unfoldings.count == 0 &&
                         step_result_of(graph, merger.readers[index])->unfoldings.count == 0;
        if (may_merge && value->node.function == FUNCTION_SCALED_SHARE)
            try_weighing(&merger, index);
        if (may_merge && value->is_stored)
            try_merging(&merger, index);
        int reader = value_has_step(graph, index) ? index : merger.readers[index];
        for (int place = 0; place < value->node.argument_count; place++) {
            int *known = &merger.readers[value->node.arguments[place]];
            *known = *known == UNREAD || *known == reader ? reader : SEVERAL;
        }
    }
    return VKE_OK;
}
