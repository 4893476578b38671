#include "planner/steps/tails.h"

#include "runtime/numbers.h"

#include <string.h>

enum {
    SHORT_EXTENT = 8,      // or less
    LEAST_ELEMENTS = 2048, // a smaller tensor takes no longer than its launch, however it lies
    TAIL_ELEMENTS = 64,    // which fill the runs of any kernel
    STEPS_FORESEEN = 32,
};

struct ordering {
    const struct graph *graph;
    const struct value *value;
    int *order;
};

static int label_at(const struct ordering *ordering, int place)
{
    return ordering->value->labels.labels[ordering->order[place]];
}

static int64_t extent_at(const struct ordering *ordering, int place)
{
    return ordering->graph->problem->extents[label_at(ordering, place)];
}

bool tails_apply(const struct graph *graph, const struct value *value)
{
    bool are_short = !value->is_table && value->order == ORDER_NONE;
    for (int index = 0; index < value->labels.count; index++)
        are_short &= graph->problem->extents[value->labels.labels[index]] <= SHORT_EXTENT;
    return are_short && labels_size(value->labels, graph->problem->extents) >= LEAST_ELEMENTS;
}

void order_sort_by(const int64_t *keys, int rank, int *order)
{
    for (int index = 1; index < rank; index++) {
        int axis = order[index], place = index;
        for (; place > 0 && keys[axis] < keys[order[place - 1]]; place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
}

// As in the step's largest input. The labels that are new to that come after.
static void follow_largest_input(struct ordering *ordering, const struct step *step)
{
    int64_t keys[STEP_MAX_AXES];
    int input = step_largest_tensor(step, ~0U);
    for (int axis = 0; axis < ordering->value->labels.count; axis++) {
        int64_t stride = magnitude(step->axes[axis].strides[input]);
        keys[axis] = input > 0 && stride > 0 ? stride : INT64_MAX;
    }
    order_sort_by(keys, ordering->value->labels.count, ordering->order);
}

// Makes the labels that the reader folds the fastest or the slowest, in the partner's order. The
// first `spared` axes stay as they are.
static void gather(struct ordering *ordering, int reader, const struct value *partner,
                   bool are_fastest, uint64_t spared)
{
    int64_t keys[STEP_MAX_AXES];
    struct label_set kept = step_result_of(ordering->graph, reader)->labels;
    for (int axis = 0; axis < ordering->value->labels.count; axis++) {
        int label = ordering->value->labels.labels[axis];
        if (labels_contain(kept, label) || spared >> axis & 1)
            keys[axis] = are_fastest ? INT64_MAX : -1;
        else
            keys[axis] = partner ? magnitude(value_stride(partner, label)) : 0;
    }
    order_sort_by(keys, ordering->value->labels.count, ordering->order);
}

// How many elements the reader folds of the value, for each that it keeps.
static double folded_by(const struct ordering *ordering, int reader)
{
    double size = 1;
    for (int place = 0; place < ordering->value->labels.count; place++)
        if (!labels_contain(step_result_of(ordering->graph, reader)->labels,
                            label_at(ordering, place)))
            size *= (double)extent_at(ordering, place);
    return size;
}

static bool folds_tail_of(const struct graph *graph, int reader, const struct value *partner)
{
    for (int index = 0; partner && index < partner->labels.count; index++)
        if (partner->placement.strides[index] == 1)
            return !labels_contain(step_result_of(graph, reader)->labels,
                                   partner->labels.labels[index]);
    return false;
}

// How many further steps keep the label.
static int lifetime(const struct graph *graph, const struct value *value, int label)
{
    for (int steps = 0; steps < STEPS_FORESEEN && value->heir > 0; steps++) {
        value = step_result_of(graph, value->heir);
        if (!labels_contain(value->labels, label))
            return steps;
    }
    return STEPS_FORESEEN;
}

// The axes from place `first` on that would make a tail.
struct tail {
    int first, end;
    int lifetime; // the shortest among them
};

static struct tail tail_from(const struct ordering *ordering, const int *lifetimes, int first)
{
    struct tail tail = {first, first, STEPS_FORESEEN};
    for (int64_t size = 1; size < TAIL_ELEMENTS; size *= extent_at(ordering, tail.end++)) {
        if (tail.end >= ordering->value->labels.count)
            return (struct tail){first, tail.end, -1};
        tail.lifetime = (int)smaller(tail.lifetime, lifetimes[tail.end]);
    }
    return tail;
}

// Rotates the order if the next step folds a label of its tail. Returns the axes of the old tail,
// as bits, which have to stay together for the step in hand.
static uint64_t renew_tail(struct ordering *ordering)
{
    int rank = ordering->value->labels.count, lifetimes[STEP_MAX_AXES] = {0}, before[STEP_MAX_AXES];
    for (int place = 0; place < rank; place++)
        lifetimes[place] = lifetime(ordering->graph, ordering->value, label_at(ordering, place));
    struct tail old = tail_from(ordering, lifetimes, 0), best = old;
    for (int first = old.end; old.lifetime == 0 && first < rank; first++) {
        struct tail tried = tail_from(ordering, lifetimes, first);
        best = tried.lifetime > best.lifetime ? tried : best;
    }
    memcpy(before, ordering->order, (size_t)rank * sizeof *before);
    uint64_t axes = 0;
    for (int place = 0; place < rank; place++) {
        ordering->order[place] = before[(best.first + place) % rank];
        axes |= (uint64_t)(best.first > 0 && place < old.end) << before[place];
    }
    return axes;
}

void tails_order(const struct graph *graph, const struct step *step, const struct value *value,
                 const struct value *partner, int *order)
{
    struct ordering ordering = {graph, value, order};
    follow_largest_input(&ordering, step);
    int reader = value->narrowest_reader;
    bool is_deep = folded_by(&ordering, reader) >= TAIL_ELEMENTS;
    if (is_deep && folds_tail_of(graph, reader, partner)) {
        gather(&ordering, reader, partner, true, 0);
        return;
    }
    uint64_t old_tail = renew_tail(&ordering);
    gather(&ordering, value->heir, reader == value->heir ? partner : NULL, false,
           folded_by(&ordering, value->heir) >= TAIL_ELEMENTS ? 0 : old_tail);
}
