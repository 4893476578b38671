// Which values are held in blocks, and along which label. Large values that meet in a step make a
// group, whose label each of its steps must either keep, or fold in a way that can be split.
#include "planner/graph/sweeps.h"
#include "runtime/numbers.h"

#include <math.h>

// Blocks of about the last cache, unless that leaves a product too few rows to pay for its packing.
#define CACHED_BYTES (16.0 * MIB)
#define AMPLE_ROWS 512.0
// With fewer, it is better to slice the other labels.
#define FEW_ROWS 32.0

enum {
    ROOM_PER_LARGE_VALUE = 8,
    ROOM_PER_BLOCKS = 2,   // the rest is for totals and for what kernels need
    ROOM_PER_TOTALS = 6,   // of a fold over the blocks, which holds them up to three times
    LARGEST_PER_LEAST = 8, // among the values of a group
    MOST_ALIVE = 4,        // of a group's values, as a guess
    ROW_GRANULE = 8,
};

enum fit { FITS_NOT, FITS_WITH_LARGE_TOTALS, FITS_APART, FITS };

struct group {
    struct graph *graph;
    struct reading *readings;
    int largest, label;
    bool *has_step, *has_value;
};

static double least_bytes(const struct graph *graph, int index)
{
    return value_least_bytes(graph, &graph->values[index], graph->blocking.stays_whole);
}

static bool is_large(const struct graph *graph, int index)
{
    return least_bytes(graph, index) > graph->blocking.room / ROOM_PER_LARGE_VALUE;
}

static bool may_have_block(const struct graph *graph, int index)
{
    const struct value *value = &graph->values[index];
    return index < graph->root && value->is_stored && value->node.kind != NODE_RESULT &&
           !value->is_table && !value->block && value->unfoldings.count == 0 &&
           is_large(graph, index);
}

// Returns whether it is new to the group.
static bool take_value(const struct group *group, int index)
{
    const struct graph *graph = group->graph;
    if (group->has_value[index] || !may_have_block(graph, index) ||
        !labels_contain(graph->values[index].labels, group->label) ||
        least_bytes(graph, index) * LARGEST_PER_LEAST < least_bytes(graph, group->largest))
        return false;
    return group->has_value[index] = true;
}

// Returns whether the group has grown by a value.
static bool take_step(const struct group *group, int step)
{
    const struct reading *reading = &group->readings[step];
    group->has_step[step] = group->has_value[step];
    for (int place = 0; place < reading->count; place++)
        group->has_step[step] |= group->has_value[reading->stored[place]];
    if (!group->has_step[step])
        return false;
    bool has_grown = step < group->graph->root && take_value(group, step);
    for (int place = 0; place < reading->count; place++)
        has_grown |= take_value(group, reading->stored[place]);
    return has_grown;
}

static void gather(struct group *group, int label)
{
    int end = group->graph->root + 2;
    group->label = label;
    for (int index = 0; index < end; index++)
        group->has_value[index] = index == group->largest;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (int turn = 0; turn < 2 * end; turn++)
            has_grown |= take_step(group, turn < end ? turn : 2 * end - 1 - turn);
    }
}

static struct landmarks landmarks_of(const struct graph *graph, int step)
{
    return graph_landmarks(graph, step > graph->root ? graph->root : step, step <= graph->root);
}

static enum fit fit_of(const struct group *group, int step)
{
    const struct graph *graph = group->graph;
    const struct reading *reading = &group->readings[step];
    const struct value *written = graph_written_by(graph, step);
    struct landmarks landmarks = landmarks_of(graph, step);
    bool is_nested = landmarks_are_nested(graph, &landmarks),
         is_barred = reading->has_window || written->block;
    for (int place = 0; place < reading->count; place++)
        is_barred |= graph->values[reading->stored[place]].block != NULL;
    for (int inner = 0; is_nested && inner < landmarks.inner_count; inner++)
        is_barred |=
            labels_contain(graph->values[landmarks.inner_folds[inner]].node.folded, group->label);
    const struct value *fold = landmarks.fold < 0 ? NULL : &graph->values[landmarks.fold];
    if (is_barred || (fold && labels_contain(fold->onto, group->label)))
        return FITS_NOT;
    if (!fold || !labels_contain(fold->node.folded, group->label))
        return FITS;
    if (fold->order != ORDER_NONE || landmarks.weight >= 0)
        return FITS_NOT;
    if (landmarks.row >= 0 || (landmarks.inner_count > 0 && !is_nested))
        return FITS_APART;
    if (labels_contain(written->labels, group->label))
        return FITS_NOT;
    return least_bytes(graph, landmarks.fold) > graph->blocking.room / ROOM_PER_TOTALS
               ? FITS_WITH_LARGE_TOTALS
               : FITS;
}

static enum fit fit_of_all(const struct group *group)
{
    enum fit fit = FITS;
    for (int step = 0; step <= group->graph->root + 1; step++)
        if (group->has_step[step])
            fit = (enum fit)smaller(fit, fit_of(group, step));
    return fit;
}

// The longest, but a step that goes apart costs a sweep, and large totals the room. Returns -1 if
// none fits.
static int choose_label(struct group *group)
{
    const struct graph *graph = group->graph;
    const int64_t *extents = graph->problem->extents;
    struct label_set labels = graph->values[group->largest].labels;
    enum fit best_fit = FITS_NOT;
    int best = -1;
    for (int index = 0; index < labels.count; index++) {
        int label = labels.labels[index];
        if (!graph->blocking.stays_whole[label])
            continue;
        gather(group, label);
        enum fit fit = fit_of_all(group);
        if (fit > best_fit || (best >= 0 && fit == best_fit && extents[label] > extents[best])) {
            best = label;
            best_fit = fit;
        }
    }
    return best;
}

static int64_t count_rows(const struct group *group)
{
    const struct graph *graph = group->graph;
    const struct value *largest = &graph->values[group->largest];
    double extent = (double)graph->problem->extents[group->label], alive = 0;
    for (int index = 0; index < graph->root; index++)
        alive += group->has_value[index] ? value_bytes(graph, &graph->values[index]) : 0;
    double row = fmin(alive, MOST_ALIVE * value_bytes(graph, largest)) / extent,
           least_row = row * least_bytes(graph, group->largest) / value_bytes(graph, largest),
           room = graph->blocking.room / ROOM_PER_BLOCKS;
    double rows = fmin(room / row, fmax(CACHED_BYTES / row, AMPLE_ROWS));
    int64_t whole = (int64_t)fmin(fmax(rows, fmin(FEW_ROWS, room / least_row)), extent / 2);
    return whole < ROW_GRANULE ? larger(whole, 1) : whole / ROW_GRANULE * ROW_GRANULE;
}

static void store(struct value *value)
{
    value->is_stored = true;
    value->is_broadcast = value->is_inner = false;
}

// Where it must, and where a finish reads a total that would cost its fold a further sweep.
static void take_apart(const struct group *group, int step)
{
    struct graph *graph = group->graph;
    struct landmarks landmarks = landmarks_of(graph, step);
    if (fit_of(group, step) == FITS_APART) {
        for (int inner = 0; inner < landmarks.inner_count; inner++)
            store(&graph->values[landmarks.inner[inner]]);
        if (landmarks.row >= 0)
            store(&graph->values[landmarks.row]);
        return;
    }
    if (landmarks.fold < 0 || landmarks.row >= 0 || landmarks.inner_count > 0)
        return;
    struct value *fold = &graph->values[landmarks.fold];
    if (fold->order == ORDER_NONE && !is_large(graph, landmarks.fold) &&
        graph_reading_of(graph, landmarks.fold).count < group->readings[step].count)
        store(fold);
}

static vke_status adopt(struct group *group)
{
    struct graph *graph = group->graph;
    struct block *block = NULL;
    TRY(ARENA_COPY(graph->arena, block, (&(struct block){group->label, count_rows(group)}), 1));
    for (int step = 0; step <= graph->root + 1; step++)
        if (group->has_step[step])
            take_apart(group, step);
    // Later blocks must not read what earlier ones wrote.
    if (group->has_step[graph->root + 1] && problem_overwrites_operand(graph->problem))
        store(&graph->values[graph->root]);
    for (int index = 0; index < graph->root; index++)
        if (group->has_value[index])
            graph->values[index].block = block;
    return graph_find_readings(graph, &group->readings);
}

static int find_largest(const struct graph *graph, const bool *was_tried)
{
    int largest = -1;
    for (int index = 0; index < graph->root; index++)
        if (!was_tried[index] && may_have_block(graph, index) &&
            (largest < 0 || least_bytes(graph, index) > least_bytes(graph, largest)))
            largest = index;
    return largest;
}

vke_status graph_choose_blocks(struct graph *graph)
{
    struct group group = {graph};
    bool *was_tried = NULL;
    TRY(graph_find_readings(graph, &group.readings));
    TRY(ARENA_NEW(graph->arena, group.has_step, graph->root + 2));
    TRY(ARENA_NEW(graph->arena, group.has_value, graph->root + 2));
    TRY(ARENA_NEW(graph->arena, was_tried, graph->root + 2));
    while ((group.largest = find_largest(graph, was_tried)) >= 0) {
        TRY(watch_check(graph->watch));
        int label = choose_label(&group);
        if (label >= 0) {
            gather(&group, label);
            TRY(adopt(&group));
        }
        for (int index = 0; index < graph->root; index++)
            was_tried[index] |= index == group.largest || group.has_value[index];
    }
    return VKE_OK;
}
