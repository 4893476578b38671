// What the slicing in hand comes to: first as an estimate from its graph, and then as schedules.
#include "planner/graph/algebra.h"
#include "planner/planning.h"

// Without being told to, a plan keeps its scratch memory within the greater of these bytes and this
// many times its tensors.
#define FRUGAL_BYTES (32.0 * 1024 * 1024)
#define FRUGAL_TIMES_TENSORS 2

enum {
    // The partial results of a split fold take at most these parts of the heap, and of the room
    // that the limit leaves, so that they seldom cause a further slicing.
    HEAP_PER_PARTIAL = 16,
    ROOM_PER_PARTIAL = 4,
};

void plan_free_schedules(struct plan *plan)
{
    while (plan->schedule_count > 0)
        schedule_free(&plan->schedules[--plan->schedule_count]);
}

// An operand that the result overwrites may need a detour, which then takes the place of the result
// in the count. Unless the work is sliced, that is among the schedule's scratch memory.
static void count_memory(const struct planning *planning, double scratch_bytes)
{
    struct plan *plan = planning->plan;
    plan->scratch_bytes = scratch_bytes + slicing_buffer_bytes(&plan->slicing);
    plan->peak_bytes = plan->slicing.count == 0 && problem_overwrites_operand(planning->problem)
                           ? fmax(planning->result_bytes, plan->scratch_bytes)
                           : planning->result_bytes + plan->scratch_bytes;
}

vke_status planning_build_slice(struct planning *planning, int variant, bool refines)
{
    struct plan *plan = planning->plan;
    arena_free(&planning->arena);
    TRY(slicing_problem(&planning->arena, &plan->slicing, planning->problem, variant,
                        &planning->slice));
    struct blocking blocking = planning->unstored.blocking;
    if (blocking.stays_whole)
        planning->slice.stays_whole = planning->unstored.recomputes ? blocking.stays_whole : NULL;
    TRY(hiding_apply(&planning->arena, planning->hiding, &planning->slice.formula));
    TRY(rewrite_formula(&planning->arena, &planning->slice, plan->orders.rewriting,
                        &planning->slice.formula));
    planning->graph = (struct graph){
        &planning->arena,          &planning->slice,        &planning->order,
        planning->options->watch,  .orders = &plan->orders, .order_arena = &plan->arena,
        .refines_orders = refines, .blocking = blocking,    .moderation = planning->moderation};
    return graph_build(&planning->graph);
}

static double tensor_bytes(const struct problem *problem, const struct problem_tensor *tensor)
{
    return dtype_facts[tensor->dtype].bytes * problem_tensor_size(problem, tensor);
}

double all_operand_bytes(const struct problem *problem)
{
    double bytes = 0;
    for (int operand = 0; operand < problem->operand_count; operand++)
        bytes += tensor_bytes(problem, &problem->operands[operand]);
    return bytes;
}

double frugal_scratch_bytes(const struct problem *problem)
{
    return fmax(FRUGAL_BYTES,
                FRUGAL_TIMES_TENSORS * (all_result_bytes(problem) + all_operand_bytes(problem)));
}

double planning_scratch_room(const struct planning *planning)
{
    return fmax(planning->limits.memory - planning->result_bytes, 0);
}

bool planning_fits(const struct planning *planning)
{
    return planning->plan->peak_bytes <= planning->limits.memory &&
           planning->graph.memory.largest <= (double)planning->capabilities->max_allocation_bytes;
}

double planning_spare_bytes(const struct planning *planning)
{
    return isinf(planning->limits.memory)
               ? PLAN_DEFAULT_HEAP_SHARE * (double)planning->capabilities->heap_bytes
               : planning->limits.memory - planning->plan->peak_bytes;
}

static vke_status choose_tables(const struct planning *planning, const struct slicing *slicing,
                                int variant, double spare, struct keeping *keeping)
{
    return reuse_choose(slicing, &planning->graph, variant,
                        planning->graph.memory.live + spare / slicing_count_variants(slicing),
                        (double)planning->capabilities->max_allocation_bytes, keeping);
}

vke_status planning_estimate(struct planning *planning)
{
    struct plan *plan = planning->plan;
    struct slicing nested = plan->slicing;
    struct keeping keeping;
    plan->multiply_adds = planning->graph.multiply_adds;
    count_memory(planning, planning->graph.memory.live);
    if (nested.count == 0)
        return VKE_OK;
    TRY(ARENA_COPY(&planning->arena, nested.sliced, nested.sliced, nested.count));
    TRY(reuse_nest(&planning->graph, &nested));
    TRY(choose_tables(planning, &nested, 0,
                      planning_fits(planning) ? planning_spare_bytes(planning) : INFINITY,
                      &keeping));
    plan->multiply_adds =
        keeping.multiply_adds * ((double)nested.slices / slicing_variant_size(&nested, 0));
    return VKE_OK;
}

vke_status planning_schedule(struct planning *planning, double room, double spare)
{
    struct plan *plan = planning->plan;
    double scratch_bytes = 0, kept_bytes = 0;
    plan_free_schedules(plan);
    plan->multiply_adds = plan->cost = 0;
    plan->operand_floor = planning->moderation.floor;
    plan->operand_bound =
        planning->hiding.count > 0 || planning->moderation.bound > 0 ? planning->operand_bound : 0;
    double partial_bytes = fmin((double)planning->capabilities->heap_bytes / HEAP_PER_PARTIAL,
                                room / ROOM_PER_PARTIAL);
    struct launch_limits limits = {
        (int64_t)partial_bytes, .skips_oversized_steps = plan->refusal != NULL,
        planning->options->watch, .has_gradients = planning->problem->gradient_of != NULL};
    for (int variant = 0; variant < slicing_count_variants(&plan->slicing); variant++) {
        struct schedule *schedule = &plan->schedules[plan->schedule_count++];
        *schedule = (struct schedule){0};
        plan->reuses[variant] = (struct reuse){0};
        limits.slices = slicing_variant_size(&plan->slicing, variant);
        if (limits.slices == 0)
            continue;
        if (variant > 0)
            TRY(planning_build_slice(planning, variant, false));
        planning->graph.operand_magnitude = planning->operand_bound;
        TRY(steps_from_graph(&schedule->arena, &planning->graph, &schedule->steps));
        struct keeping keeping = {.multiply_adds = planning->graph.multiply_adds,
                                  .live_bytes = planning->graph.memory.live};
        if (plan->slicing.count > 0) {
            TRY(choose_tables(planning, &plan->slicing, variant, spare, &keeping));
            TRY(reuse_apply(&schedule->arena, &keeping, &schedule->steps, &plan->reuses[variant]));
            limits.runs = plan->reuses[variant].runs;
            limits.bands = plan->slicing.band_count;
        }
        TRY(launches_from_steps(planning->capabilities, &planning->options->kernels, limits,
                                schedule));
        if (schedule->skips_masked_ends)
            plan->operand_bound = planning->operand_bound;
        double bytes = 0;
        for (int block = 0; block < schedule->scratch_count; block++)
            bytes += (double)schedule->scratch_bytes[block];
        scratch_bytes = fmax(scratch_bytes, fmax(bytes, keeping.live_bytes));
        kept_bytes += keeping.kept_bytes;
        plan->multiply_adds += keeping.multiply_adds;
        plan->cost += (schedule->cost + schedule->launches_run * LAUNCH_COST) * limits.slices;
    }
    count_memory(planning, scratch_bytes + kept_bytes);
    return VKE_OK;
}
