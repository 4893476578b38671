#include "planner/graph/sweeps.h"

#include "runtime/numbers.h"

// NOLINTNEXTLINE(misc-no-recursion): bounded by STEP_MAX_NODES for each region
static void read_value(const struct graph *graph, int index, bool is_own, struct reading *reading)
{
    const struct value *value = &graph->values[index];
    reading->has_window |= value->has_window;
    if (value->is_stored && !is_own) {
        int place = 0;
        while (place < reading->count && reading->stored[place] != index)
            place++;
        reading->count += place == reading->count;
        reading->stored[place] = index;
        return;
    }
    const int *arguments = value->node.arguments;
    for (int place = value->is_weight; place < value->node.argument_count; place++)
        if (place == 0 || arguments[place] != arguments[place - 1])
            read_value(graph, arguments[place], false, reading);
}

struct reading graph_reading_of(const struct graph *graph, int value)
{
    struct reading reading = {0};
    read_value(graph, value, true, &reading);
    return reading;
}

vke_status graph_find_readings(const struct graph *graph, struct reading **readings)
{
    TRY(ARENA_NEW(graph->arena, *readings, graph->root + 2));
    for (int step = 0; step <= graph->root + 1; step++)
        if (graph_has_step(graph, step))
            read_value(graph, step > graph->root ? graph->root : step, step <= graph->root,
                       &(*readings)[step]);
    return VKE_OK;
}

struct notes {
    const struct block *block; // of what it writes or reads, or null
    int number;                // among the steps
    int round;                 // in which it can first run: without a block, before any sweep
    bool is_listed, is_due;
};

struct ordering {
    struct graph *graph;
    struct reading *readings;
    struct notes *notes;
};

// Whether a step has to wait for the end of the sweep that writes one of its inputs.
static bool waits_for(const struct ordering *ordering, int step, int input)
{
    const struct block *block = ordering->notes[input].block;
    const struct value *value = &ordering->graph->values[input];
    return block && (block != ordering->notes[step].block || value->is_table ||
                     !labels_contain(value->labels, block->label));
}

// Returns the last round, or -1 if no step has a block.
static int find_rounds(const struct ordering *ordering)
{
    const struct graph *graph = ordering->graph;
    int last = 0;
    bool has_blocks = false;
    for (int step = 0, number = 0; step <= graph->root + 1; step++) {
        const struct reading *reading = &ordering->readings[step];
        struct notes *own = &ordering->notes[step];
        if (!graph_has_step(graph, step))
            continue;
        *own = (struct notes){graph_written_by(graph, step)->block, number++};
        for (int place = 0; !own->block && place < reading->count; place++)
            own->block = graph->values[reading->stored[place]].block;
        for (const int *input = reading->stored; input < reading->stored + reading->count; input++)
            own->round = (int)larger(own->round, ordering->notes[*input].round +
                                                     waits_for(ordering, step, *input));
        last = (int)larger(last, own->round);
        has_blocks |= own->block != NULL;
    }
    return has_blocks ? last : -1;
}

static bool writes_whole_in(const struct ordering *ordering, int step, int round)
{
    return graph_has_step(ordering->graph, step) && ordering->notes[step].round == round &&
           !ordering->notes[step].is_listed && !graph_written_by(ordering->graph, step)->block;
}

static vke_status list_step(const struct ordering *ordering, int step)
{
    struct step_order *order = &ordering->graph->order;
    TRY(ARENA_GROW(ordering->graph->arena, order->steps, order->count));
    order->steps[order->count++] = ordering->notes[step].number;
    ordering->notes[step].is_listed = true;
    ordering->notes[step].is_due = false;
    return VKE_OK;
}

// The steps of a round that write whole tensors from these blocks, and those that make the blocks.
static vke_status list_sweep(const struct ordering *ordering, const struct block *block, int round)
{
    struct graph *graph = ordering->graph;
    struct notes *notes = ordering->notes;
    for (int step = graph->root + 1; step >= 0; step--) {
        const struct reading *reading = &ordering->readings[step];
        notes[step].is_due |= notes[step].block == block && writes_whole_in(ordering, step, round);
        for (int place = 0; notes[step].is_due && place < reading->count; place++)
            notes[reading->stored[place]].is_due |=
                graph->values[reading->stored[place]].block != NULL;
    }
    int first = graph->order.count;
    for (int step = 0; step <= graph->root + 1; step++) {
        if (!notes[step].is_due)
            continue;
        if (graph_written_by(graph, step)->block)
            graph->values[step].sweep_count++;
        TRY(list_step(ordering, step));
    }
    TRY(ARENA_GROW(graph->arena, graph->order.sweeps, graph->order.sweep_count));
    graph->order.sweeps[graph->order.sweep_count++] =
        (struct sweep){first, graph->order.count, *block};
    return VKE_OK;
}

vke_status graph_order_sweeps(struct graph *graph)
{
    struct ordering ordering = {graph};
    TRY(graph_find_readings(graph, &ordering.readings));
    TRY(ARENA_NEW(graph->arena, ordering.notes, graph->root + 2));
    for (int round = 0, last = find_rounds(&ordering); round <= last; round++) {
        for (int step = 0; step <= graph->root + 1; step++)
            if (writes_whole_in(&ordering, step, round) && !ordering.notes[step].block)
                TRY(list_step(&ordering, step));
        for (int step = 0; step <= graph->root + 1; step++)
            if (writes_whole_in(&ordering, step, round))
                TRY(list_sweep(&ordering, ordering.notes[step].block, round));
    }
    return VKE_OK;
}
