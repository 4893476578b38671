#include "planner/slicing/reuse.h"

#include "runtime/numbers.h"

enum {
    MOST_ENTRIES = 1 << 14, // of a table, as the host remembers what each one holds
    SMALL_TABLES_SHARE = 4, // those that cannot take more than this part of the room are all made
    MOST_LARGE_TABLES = 96, // each is chosen by a pass over the graph
};

#define ALL_LABELS (~0ULL)

uint64_t slicing_reach(const struct slicing *slicing, const struct problem_tensor *tensor)
{
    uint64_t reach = 0;
    for (int bit = 0; bit < slicing->count; bit++)
        for (int index = 0; index < tensor->axis_count; index++)
            if (tensor->axes[index].label == slicing->sliced[bit].label &&
                tensor->axes[index].stride != 0)
                reach |= 1ULL << bit;
    return reach;
}

// A window moves with the labels of its brackets.
static uint64_t reach_of_leaf(const struct slicing *slicing, const struct problem *slice,
                              int storage)
{
    if (storage == STORAGE_OWN_POSITIONS)
        return 0;
    if (storage <= STORAGE_POSITIONS)
        return slicing_reach(slicing, &slice->positions[STORAGE_POSITIONS - storage]);
    const struct problem_tensor *operand = &slice->operands[storage - STORAGE_OPERANDS];
    uint64_t reach = slicing_reach(slicing, operand);
    for (int number = 0; number < operand->bracket_count; number++)
        reach |= slicing_reach(slicing, &slice->positions[operand->brackets[number].positions]);
    return reach;
}

static vke_status find_reaches(const struct slicing *slicing, const struct graph *graph,
                               struct table **tables)
{
    TRY(ARENA_NEW(graph->arena, *tables, graph->root + 1));
    for (int index = 0; graph->step_count > 0 && index <= graph->root; index++) {
        const struct value *value = &graph->values[index];
        uint64_t *reach = &(*tables)[index].reach;
        if (value->node.kind == NODE_OPERAND)
            *reach = reach_of_leaf(slicing, graph->problem, value->placement.tensor.storage);
        for (int place = 0; place < value->node.argument_count; place++)
            *reach |= (*tables)[value->node.arguments[place]].reach;
    }
    return VKE_OK;
}

// Results are written in every slice, and a block is gone after its turn.
static bool may_be_kept(const struct graph *graph, int index)
{
    return graph->values[index].is_stored && graph->values[index].node.kind != NODE_RESULT &&
           !graph->values[index].block;
}

vke_status reuse_nest(const struct graph *graph, struct slicing *slicing)
{
    struct table *tables = NULL;
    struct reached_work *works = NULL;
    int count = 0;
    TRY(find_reaches(slicing, graph, &tables));
    TRY(ARENA_NEW(graph->arena, works, graph->step_count));
    for (int index = 0; graph->step_count > 0 && index <= graph->root; index++)
        if (may_be_kept(graph, index))
            works[count++] = (struct reached_work){
                tables[index].reach, graph->values[index].step_work + WORK_PER_LAUNCH};
    nest_labels(slicing->sliced, slicing->count, slicing->roles, works, count);
    return VKE_OK;
}

static double pieces_of(const struct keeping *keeping, uint64_t labels)
{
    double count = 1;
    for (labels &= (1ULL << keeping->slicing->count) - 1; labels; labels &= labels - 1)
        count *= keeping->counts[__builtin_ctzll(labels)];
    return count;
}

// A value is computed once for each piece of these labels. Its table goes stale with the fastest
// label that it leaves out, and so with all slower ones.
static uint64_t pace_of(struct table table, uint64_t demand)
{
    uint64_t left_out = table.reach & ~table.tabled;
    return table.entries == 0 ? demand : table.reach | (demand & (left_out | -left_out));
}

static double table_bytes(struct table table)
{
    return (double)table.entries * (double)table.entry_bytes;
}

struct chooser_of_tables {
    struct keeping *keeping;
    double room, max_table_bytes;
    double *own_work; // for each value: with that of all below it that no table spares
    double *freed;    // for each step
    int peak;         // the value at whose step the most is alive
    bool *has_failed; // for each value: a larger table turned out not to fit
};

static void add_up_work(const struct chooser_of_tables *chooser)
{
    const struct keeping *keeping = chooser->keeping;
    for (int index = 0; index <= keeping->graph->root; index++) {
        const struct value *value = &keeping->graph->values[index];
        const int *arguments = value->node.arguments;
        chooser->own_work[index] = value->is_stored ? value->step_work + WORK_PER_LAUNCH : 0;
        for (int place = 0; place < value->node.argument_count; place++)
            if (keeping->tables[arguments[place]].entries == 0 &&
                (place == 0 || arguments[place] != arguments[0]))
                chooser->own_work[index] += chooser->own_work[arguments[place]];
    }
}

static void add_up_memory(struct chooser_of_tables *chooser)
{
    struct keeping *keeping = chooser->keeping;
    const struct graph *graph = keeping->graph;
    double alive = keeping->kept_bytes = keeping->live_bytes = 0;
    for (int index = 0; index <= graph->root; index++) {
        struct table table = keeping->tables[index];
        if ((may_be_kept(graph, index) || graph->values[index].block) && table.entries == 0) {
            alive += value_bytes(graph, &graph->values[index]);
            chooser->freed[graph->values[index].last_reader] +=
                value_bytes(graph, &graph->values[index]);
        }
        keeping->kept_bytes += table_bytes(table);
        chooser->peak = alive > keeping->live_bytes ? index : chooser->peak;
        keeping->live_bytes = fmax(keeping->live_bytes, alive);
        alive -= chooser->freed[index];
        chooser->freed[index] = 0;
    }
}

struct offer {
    int value;
    struct table table;
    double saved, bytes; // work, and further memory
};

// The value's table that saves the most within `spare` further bytes, or with `is_thrifty` the most
// for each of them. A byte has to save a multiply-add.
static struct offer best_table(const struct chooser_of_tables *chooser, int index, double spare,
                               bool is_thrifty)
{
    const struct keeping *keeping = chooser->keeping;
    const struct value *value = &keeping->graph->values[index];
    struct table now = keeping->tables[index];
    struct offer best = {index, now, .bytes = 1};
    uint64_t demand = keeping->demands[index];
    if (!may_be_kept(keeping->graph, index) || chooser->has_failed[index] ||
        pace_of(now, demand) == now.reach)
        return best;
    double runs = pieces_of(keeping, pace_of(now, demand));
    double entry_bytes = buffer_rounded(value_bytes(keeping->graph, value));
    // What is alive at the peak anyway only changes places.
    double held = now.entries > 0 ? table_bytes(now)
                  : is_thrifty && index <= chooser->peak && value->last_reader >= chooser->peak
                      ? entry_bytes
                      : 0;
    for (uint64_t rest = now.reach;; rest &= rest - 1) {
        double entries = pieces_of(keeping, now.reach & ~rest), bytes = entries * entry_bytes;
        if (entries > MOST_ENTRIES || bytes > chooser->max_table_bytes || bytes - held > spare)
            return best;
        struct offer offer = {
            index, {now.reach, now.reach & ~rest, (int64_t)entries, (int64_t)entry_bytes}};
        offer.saved =
            chooser->own_work[index] * (runs - pieces_of(keeping, pace_of(offer.table, demand)));
        offer.bytes = fmax(bytes - held, 1);
        if (offer.saved >= offer.bytes &&
            (is_thrifty ? offer.saved / offer.bytes > best.saved / best.bytes
                        : offer.saved > best.saved))
            best = offer;
        if (rest == 0)
            return best;
    }
}

// From the root down, and on the way gives each value the best table of up to `small_bytes`.
static void pass_demands(const struct chooser_of_tables *chooser, double small_bytes)
{
    struct keeping *keeping = chooser->keeping;
    const struct graph *graph = keeping->graph;
    for (int index = 0; index <= graph->root; index++)
        keeping->demands[index] =
            index == graph->root || graph->values[index].node.kind == NODE_RESULT ? ALL_LABELS : 0;
    keeping->multiply_adds = graph->result.step_work * pieces_of(keeping, ALL_LABELS);
    for (int index = graph->root; index >= 0; index--) {
        const struct value *value = &graph->values[index];
        if (small_bytes > 0)
            keeping->tables[index] = best_table(chooser, index, small_bytes, false).table;
        uint64_t pace = pace_of(keeping->tables[index], keeping->demands[index]);
        for (int place = 0; place < value->node.argument_count; place++)
            keeping->demands[value->node.arguments[place]] |= pace;
        if (value->is_stored)
            keeping->multiply_adds += value->step_work * pieces_of(keeping, pace);
    }
}

static double spare_bytes(const struct chooser_of_tables *chooser)
{
    return chooser->room - chooser->keeping->kept_bytes - chooser->keeping->live_bytes;
}

// Returns false if there is no offer.
static bool take_best_offer(struct chooser_of_tables *chooser)
{
    struct keeping *keeping = chooser->keeping;
    struct offer best = {.bytes = 1};
    add_up_work(chooser);
    for (int index = 0; index <= keeping->graph->root; index++) {
        struct offer offer = best_table(chooser, index, spare_bytes(chooser), true);
        // Bytes weigh lightly: a few wide tables save far more than many narrow ones.
        best = offer.saved / sqrt(offer.bytes) > best.saved / sqrt(best.bytes) ? offer : best;
    }
    if (best.saved == 0)
        return false;
    struct table before = keeping->tables[best.value];
    keeping->tables[best.value] = best.table;
    add_up_memory(chooser);
    if ((chooser->has_failed[best.value] = spare_bytes(chooser) < 0)) {
        keeping->tables[best.value] = before;
        add_up_memory(chooser);
    }
    pass_demands(chooser, 0);
    return true;
}

vke_status reuse_choose(const struct slicing *slicing, const struct graph *graph, int variant,
                        double room, double max_table_bytes, struct keeping *keeping)
{
    struct chooser_of_tables chooser = {keeping, room, max_table_bytes};
    *keeping = (struct keeping){slicing, graph};
    for (int bit = 0; bit < slicing->count; bit++)
        keeping->counts[bit] = (double)slicing_pieces(slicing, variant, bit).count;
    TRY(find_reaches(slicing, graph, &keeping->tables));
    TRY(ARENA_NEW(graph->arena, keeping->demands, graph->root + 1));
    TRY(ARENA_NEW(graph->arena, chooser.own_work, graph->root + 1));
    TRY(ARENA_NEW(graph->arena, chooser.freed, graph->root + 1));
    TRY(ARENA_NEW(graph->arena, chooser.has_failed, graph->root + 1));
    if (graph->step_count == 0)
        return VKE_OK;
    add_up_work(&chooser);
    pass_demands(&chooser, (room - graph->memory.live) / SMALL_TABLES_SHARE / graph->step_count);
    add_up_memory(&chooser);
    for (int count = 0;
         count < MOST_LARGE_TABLES && spare_bytes(&chooser) >= 0 && take_best_offer(&chooser);
         count++)
        TRY(watch_check(graph->watch));
    return VKE_OK;
}

vke_status reuse_apply(struct arena *arena, const struct keeping *keeping, struct step_list *steps,
                       struct reuse *reuse)
{
    const struct graph *graph = keeping->graph;
    int *storages = NULL; // for each temporary, from 1: that of its table, or 0
    *reuse = (struct reuse){.multiply_adds = keeping->multiply_adds};
    TRY(ARENA_NEW(arena, reuse->runs, steps->count));
    TRY(ARENA_NEW(graph->arena, storages, steps->count + 1));
    for (int step = 0; step < steps->count; step++)
        reuse->runs[step] = pieces_of(keeping, ALL_LABELS);
    for (int index = 0; steps->count > 0 && index <= graph->root; index++) {
        struct table table = keeping->tables[index];
        if (!may_be_kept(graph, index) && !graph->values[index].block)
            continue;
        table.step = graph->values[index].placement.tensor.temporary - 1;
        reuse->runs[table.step] = pieces_of(keeping, pace_of(table, keeping->demands[index]));
        if (table.entries == 0)
            continue;
        TRY(ARENA_GROW(arena, reuse->tables, reuse->count));
        reuse->tables[reuse->count++] = table;
        storages[table.step + 1] = STORAGE_OPERANDS + steps->operand_count++;
    }
    for (struct listed_step *listed = steps->each; listed < steps->each + steps->count; listed++) {
        for (int slot = 0; slot < listed->step.tensor_count; slot++) {
            struct step_tensor *tensor = &listed->step.tensors[slot];
            if (storages[tensor->temporary] != 0)
                *tensor =
                    (struct step_tensor){tensor->type, storages[tensor->temporary], tensor->offset,
                                         .table_elements = tensor->table_elements};
        }
    }
    return VKE_OK;
}
