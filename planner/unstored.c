// What becomes of stored values that no slicing brings within the memory. They are held in blocks,
// and before that each step may get a copy of its own to nest, whichever takes less work. Copies
// may also take less than storing a value that would fit.
#include "planner/planning.h"

#include <math.h>

// Where storing them whole would fit, the work may grow so many times to keep the memory frugal.
#define MOST_GROWTH 3.0
// In multiply-adds: what storing an element and reading it again takes, beyond nesting it.
#define WORK_PER_BLOCK_ELEMENT 56.0
// A smaller value is stored in a cache, and its copies would not pay for their shaders.
#define LEAST_COPIED_BYTES (4.0 * MIB)
#define COPIED_SHARE 0.85 // of the instructions, which copies have to come under

static double work_with_blocks(const struct graph *graph)
{
    double work = graph->multiply_adds;
    for (const struct value *value = graph->values; value < graph->values + graph->root; value++)
        work += WORK_PER_BLOCK_ELEMENT * value->sweep_count *
                labels_size(value->labels, graph->problem->extents);
    return work;
}

static vke_status build_with(struct planning *planning, struct unstored unstored)
{
    planning->unstored = unstored;
    return planning_build_slice(planning, 0, false);
}

static vke_status find_whole(const struct planning *planning, bool counts_on_slices,
                             const bool **stays_whole)
{
    struct arena *arena = &planning->plan->arena;
    const struct problem *problem = planning->problem;
    bool *all = NULL;
    if (counts_on_slices)
        return slicing_find_whole(
            arena, problem,
            planning->options->limits.memory != 0 && planning->limits.min_slices <= 1, stays_whole);
    TRY(ARENA_NEW(arena, all, problem->label_count));
    for (int label = 0; label < problem->label_count; label++)
        all[label] = true;
    *stays_whole = all;
    return VKE_OK;
}

// Of each value once, and of storing those that are.
static double count_instructions(const struct graph *graph)
{
    double instructions = 0;
    for (int index = 0; index <= graph->root; index++) {
        const struct value *value = &graph->values[index];
        if (index < graph->root && value->last_reader <= index)
            continue;
        double each = value->node.kind == NODE_REDUCTION ? value_folds_each(graph, value) : 1;
        instructions += value_size(graph, value) * (each * node_weight(&value->node, true) +
                                                    value->is_stored * WORK_PER_BLOCK_ELEMENT);
    }
    return instructions;
}

vke_status planning_try_copies(struct planning *planning)
{
    const struct problem *problem = planning->problem;
    const struct graph *graph = &planning->graph;
    if (planning->unstored.blocking.stays_whole || graph->memory.largest < LEAST_COPIED_BYTES ||
        problem->gradient_of || problem->strips_exponent ||
        problem->operand_count > FRUGAL_MAX_OPERANDS)
        return VKE_OK;
    const bool *all = NULL;
    double stored = count_instructions(graph), bytes = graph->memory.live;
    TRY(find_whole(planning, false, &all));
    TRY(build_with(planning, (struct unstored){{all, INFINITY}, true}));
    bool pays = graph->has_copies && count_instructions(graph) < COPIED_SHARE * stored &&
                graph->memory.live < fmin(bytes, frugal_scratch_bytes(problem)) &&
                graph->multiply_adds <= planning->limits.work;
    return pays ? VKE_OK : build_with(planning, (struct unstored){0});
}

vke_status planning_choose_unstored(struct planning *planning, bool counts_on_slices)
{
    const struct problem *problem = planning->problem;
    const struct graph *graph = &planning->graph;
    bool has_limit = planning->options->limits.memory != 0;
    double allocation = (double)planning->capabilities->max_allocation_bytes,
           allowed = planning_scratch_room(planning),
           room = has_limit && !problem->gradient_of ? allowed
                                                     : fmin(allowed, frugal_scratch_bytes(problem));
    if ((graph->memory.live <= fmin(room, allocation) && !graph->has_copies) ||
        problem->strips_exponent || problem->operand_count > FRUGAL_MAX_OPERANDS)
        return VKE_OK;
    const bool *stays_whole = NULL;
    struct stored_memory stored, least;
    TRY(find_whole(planning, counts_on_slices, &stays_whole));
    bool had_copies = graph->has_copies;
    if (had_copies)
        TRY(build_with(planning, (struct unstored){{stays_whole, INFINITY}}));
    TRY(graph_memory(graph, stays_whole, &stored));
    if (stored.live <= room && stored.largest <= allocation)
        return had_copies ? build_with(planning, (struct unstored){0}) : VKE_OK;
    double most_work = stored.live <= allowed && stored.largest <= allocation
                           ? fmin(planning->limits.work, MOST_GROWTH * graph->multiply_adds)
                           : planning->limits.work;
    struct unstored best = {0};
    double least_work = INFINITY, least_bytes = stored.live / 2;
    for (int recomputes = 1; recomputes >= 0; recomputes--) {
        TRY(build_with(planning,
                       (struct unstored){{stays_whole, fmin(room, allocation)}, recomputes}));
        TRY(graph_memory(graph, stays_whole, &least));
        double bytes = fmax(least.live, room), work = work_with_blocks(graph);
        if (graph->multiply_adds <= most_work && least.largest <= allocation &&
            ((bytes == room && !best.blocking.stays_whole) || bytes < least_bytes ||
             (bytes == least_bytes && work < least_work))) {
            best = planning->unstored;
            least_work = work;
            least_bytes = bytes;
        }
    }
    return build_with(planning, best);
}

bool planning_shorten_blocks(struct planning *planning)
{
    const struct step_order *order = &planning->graph.order;
    bool can_shorten = false;
    for (int index = 0; index < order->sweep_count; index++)
        can_shorten |= order->sweeps[index].block.rows > 1;
    planning->unstored.blocking.room /= can_shorten ? 2 : 1;
    return can_shorten;
}
