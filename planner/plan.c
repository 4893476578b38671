// Takes the cuts that the search has made with the order, if any, and then slices one label at a
// time until the plan fits its limits. The graph's estimate of memory says when it is worth making
// the launches, which have the last word.
#include "planner/graph/rewriting.h"
#include "planner/graph/spelled_softmax.h"
#include "planner/planning.h"
#include "planner/slicing/bands.h"
#include "runtime/clock.h"

#include <math.h>

#define DEFAULT_WORK_LIMIT 1e16 // minutes on the largest GPUs, and days on a CPU
#define FRUGAL_WORK 1.25        // how many times the work that frugal slicing may take
#define BANDED_SHARE 0.9        // of the time, which bands have to come under

enum {
    TABLE_ATTEMPTS = 3, // as tables move the other scratch memory about, they may not fit at once
};

static vke_status refuse(struct planning *planning)
{
    TRY(planning_word_refusal(planning));
    if (!planning->limits.describes_refused_work)
        return fail(VKE_ERROR_LIMIT, "%s", planning->plan->refusal);
    // What is not to run need not be cut small to save memory.
    return planning_schedule(planning, INFINITY, -INFINITY);
}

// Slices that leave out a finish cannot be shared out, and are not worth it for thrift alone.
static vke_status prepare_slicing(const struct planning *planning)
{
    return slicing_prepare(&planning->plan->arena, planning->problem,
                           !planning->is_frugal && planning->limits.min_slices <= 1,
                           &planning->plan->slicing);
}

static vke_status advance(struct planning *planning, enum cut_purpose purpose, bool *has_advanced)
{
    const struct plan_options *options = planning->options;
    struct plan *plan = planning->plan;
    *has_advanced = false;
    if (planning->limits.slicing_is_final || planning->result_bytes > planning->limits.memory ||
        (isinf(planning->limits.memory) && plan->slicing.slices >= planning->limits.min_slices))
        return VKE_OK;
    TRY(prepare_slicing(planning));
    TRY(slicing_advance(&plan->slicing, planning->problem, &planning->graph, purpose,
                        has_advanced));
    bool refines = !options->order.path && options->order.known.count == 0 &&
                   !planning->is_frugal && !planning->order_is_cut;
    return *has_advanced ? planning_build_slice(planning, 0, refines) : VKE_OK;
}

// Slicing that did not reach its goal is undone, so that the figures are those of the work itself.
static vke_status give_up(struct planning *planning)
{
    if (!planning->limits.slicing_is_final)
        slicing_start(&planning->plan->slicing);
    TRY(planning_build_slice(planning, 0, false));
    TRY(planning_estimate(planning));
    if (isfinite(planning->least_peak_bytes))
        planning->plan->peak_bytes = fmax(planning->plan->peak_bytes, planning->least_peak_bytes);
    return refuse(planning);
}

// Schedules a slicing that fits once more, with tables in the memory that it leaves.
static vke_status keep_between_slices(struct planning *planning)
{
    struct plan *plan = planning->plan;
    const struct plan_limits *limits = &planning->limits;
    double spare = planning_spare_bytes(planning);
    for (int attempt = 0; plan->schedules[0].steps.count > 1 || limits->sliced_are_nested;
         attempt++) {
        TRY(planning_build_slice(planning, 0, false));
        // All layouts of one plan number their slices alike.
        if (limits->sliced_are_nested && limits->sliced_count == plan->slicing.count)
            for (int index = 0; index < limits->sliced_count; index++)
                plan->slicing.sliced[index] = (struct sliced_label){
                    limits->sliced[index].label, plan->slicing.pieces[limits->sliced[index].label]};
        else
            TRY(reuse_nest(&planning->graph, &plan->slicing));
        TRY(planning_schedule(planning, planning_scratch_room(planning),
                              attempt < TABLE_ATTEMPTS ? spare : -INFINITY));
        if (planning_fits(planning) || attempt == TABLE_ATTEMPTS)
            break;
        spare -= fmax(plan->peak_bytes - limits->memory, spare / 4);
    }
    if (!planning_is_hopeless(planning))
        return VKE_OK;
    TRY(planning_word_refusal(planning));
    return limits->describes_refused_work ? VKE_OK : fail(VKE_ERROR_LIMIT, "%s", plan->refusal);
}

static vke_status schedule_in_bands(struct planning *planning, int count)
{
    planning->plan->slicing.band_count = count;
    TRY(planning_build_slice(planning, 0, false));
    TRY(planning_schedule(planning, planning_scratch_room(planning), -INFINITY));
    return planning_fits(planning) ? keep_between_slices(planning) : VKE_OK;
}

// For a slicing that fits. Bands let a mask save work, but each has tables of its own.
static vke_status settle_slices(struct planning *planning)
{
    struct plan *plan = planning->plan;
    int count = 1;
    TRY(keep_between_slices(planning));
    TRY(bands_propose(&planning->arena, planning->problem, &plan->slicing, &count));
    if (plan->refusal || count == 1)
        return VKE_OK;
    double cost = plan->cost;
    vke_status status = schedule_in_bands(planning, count);
    if (status == VKE_OK && !plan->refusal && planning_fits(planning) &&
        plan->cost <= BANDED_SHARE * cost)
        return VKE_OK;
    plan->refusal = NULL;
    return status == VKE_OK || status == VKE_ERROR_LIMIT ? schedule_in_bands(planning, 1) : status;
}

static vke_status slice_to_fit(struct planning *planning)
{
    struct plan *plan = planning->plan;
    for (bool has_advanced = true; has_advanced;) {
        TRY(planning_estimate(planning));
        if (planning_is_hopeless(planning) && !planning->limits.describes_refused_work)
            return refuse(planning);
        bool seems_to_fit = planning_fits(planning);
        if (seems_to_fit && plan->slicing.slices < planning->limits.min_slices) {
            TRY(advance(planning, CUT_FOR_MORE_SLICES, &has_advanced));
            if (has_advanced)
                continue;
        }
        if (seems_to_fit) {
            plan->refusal = NULL;
            if (planning_is_hopeless(planning))
                TRY(planning_word_refusal(planning));
            TRY(planning_schedule(planning, planning_scratch_room(planning), -INFINITY));
            if (planning_fits(planning))
                return plan->slicing.count > 0 ? settle_slices(planning) : VKE_OK;
            TRY(planning_build_slice(planning, 0, false));
        }
        planning->least_largest_bytes =
            fmin(planning->least_largest_bytes, planning->graph.memory.largest);
        if (planning->graph.memory.largest <= (double)planning->capabilities->max_allocation_bytes)
            planning->least_peak_bytes = fmin(planning->least_peak_bytes, plan->peak_bytes);
        TRY(advance(planning, seems_to_fit ? CUT_FOR_ALL_MEMORY : CUT_FOR_INTERMEDIATES,
                    &has_advanced));
        if (has_advanced || !(has_advanced = planning_shorten_blocks(planning)))
            continue;
        // Slices have buffers of their own, which shorter blocks may do without.
        if (planning->limits.sliced_count == 0)
            slicing_start(&plan->slicing);
        TRY(planning_build_slice(planning, 0, false));
    }
    return give_up(planning);
}

// Starts from the graph of the whole, and leaves that if it fails for its own limits.
static vke_status slice_frugally(struct planning *planning, bool *is_planned)
{
    struct plan_limits given = planning->limits, *limits = &planning->limits;
    struct unstored unstored = planning->unstored;
    limits->memory =
        fmin(given.memory, planning->result_bytes + frugal_scratch_bytes(planning->problem));
    limits->work = fmin(given.work, FRUGAL_WORK * planning->graph.multiply_adds);
    limits->describes_refused_work = false;
    planning->is_frugal = true;
    vke_status status = slice_to_fit(planning);
    *is_planned = status != VKE_ERROR_LIMIT;
    if (*is_planned)
        return status;
    planning->is_frugal = false;
    planning->limits = given;
    planning->unstored = unstored;
    planning->least_largest_bytes = planning->least_peak_bytes = INFINITY;
    planning->plan->refusal = NULL;
    slicing_start(&planning->plan->slicing);
    return planning_build_slice(planning, 0, false);
}

// Slices may need too much memory themselves, to add up a large result, or repeat too much work.
static vke_status plan_frugally(struct planning *planning, bool *is_planned)
{
    TRY(slice_frugally(planning, is_planned));
    if (*is_planned || planning->unstored.blocking.stays_whole)
        return VKE_OK;
    TRY(planning_choose_unstored(planning, false));
    if (planning->unstored.blocking.stays_whole)
        TRY(slice_frugally(planning, is_planned));
    if (*is_planned)
        return VKE_OK;
    planning->unstored = (struct unstored){0};
    return planning_build_slice(planning, 0, false);
}

// Tells the search of a large network what its order has to keep within.
static vke_status set_confines(struct planning *planning)
{
    const struct problem *problem = planning->problem;
    const struct plan_limits *limits = &planning->limits;
    struct plan *plan = planning->plan;
    if (problem->operand_count <= SUBTREE_MAX_LEAVES || limits->sliced_count > 0 ||
        limits->slicing_is_final || planning->result_bytes > limits->memory ||
        (isinf(limits->memory) && limits->min_slices <= 1))
        return VKE_OK;
    TRY(prepare_slicing(planning));
    double bytes = 1;
    for (const struct node *node = problem->formula.nodes; node <= formula_root(&problem->formula);
         node++)
        bytes = node->kind == NODE_REDUCTION ? fmax(bytes, type_facts[node->type].bytes) : bytes;
    double largest =
        isinf(limits->memory) ? INFINITY : (double)planning->capabilities->max_allocation_bytes;
    planning->confines =
        (struct confines){largest / bytes, (limits->memory - planning->result_bytes) / bytes,
                          limits->min_slices, plan->slicing.roles};
    planning->order.confines = &planning->confines;
    return VKE_OK;
}

// The caller's, or else those of the network that the search has cut the most.
static vke_status take_first_cuts(struct planning *planning)
{
    struct plan *plan = planning->plan;
    const struct sliced_label *sliced = planning->limits.sliced;
    int count = planning->limits.sliced_count;
    for (int index = 0;
         planning->order.confines && planning->order.known.count == 0 && index < plan->orders.count;
         index++) {
        const struct cuts *cuts = plan->orders.networks[index].cuts;
        if (cuts && cuts->count > count) {
            sliced = cuts->each;
            count = cuts->count;
            planning->order_is_cut = true;
        }
    }
    for (int index = 0; index < count; index++) {
        TRY(prepare_slicing(planning));
        TRY(slicing_set(&plan->slicing, planning->problem, sliced[index]));
    }
    return count > 0 ? planning_build_slice(planning, 0, false) : VKE_OK;
}

// Before anything is sliced, as the labels that can be depend on it.
static vke_status settle_formula(struct planning *planning)
{
    const struct plan_options *options = planning->options;
    struct plan *plan = planning->plan;
    struct problem *named = NULL;
    TRY(ARENA_COPY(&plan->arena, named, planning->problem, 1));
    TRY(name_softmaxes(&plan->arena, planning->problem, &named->formula));
    if (options->order.known.count == 0)
        TRY(choose_rewriting(planning->problem, named, &options->order, options->watch,
                             &plan->orders));
    if (!plan->orders.keeps_spelled_softmax)
        planning->problem = named;
    return VKE_OK;
}

static vke_status plan_within_limits(struct planning *planning)
{
    const struct plan_options *options = planning->options;
    TRY(settle_formula(planning));
    TRY(set_confines(planning));
    TRY(planning_build_slice(planning, 0, false));
    // Nothing is ordered over an empty label, so any path will do there.
    if (options->order.path && planning->graph.path_used != options->order.path_length &&
        !problem_has_empty_label(planning->problem))
        return fail(VKE_ERROR_ARGUMENT, "the path has %d pairs, but this contraction takes %d",
                    options->order.path_length, planning->graph.path_used);
    TRY(planning_choose_moderation(planning));
    TRY(planning_choose_unstored(planning, true));
    TRY(planning_try_copies(planning));
    TRY(take_first_cuts(planning));
    bool is_planned = false;
    // A backward pass keeps to blocks of what the forward pass would not store, under any limit.
    if ((options->limits.memory == 0 || planning->problem->gradient_of) &&
        options->limits.sliced_count == 0 && options->limits.min_slices <= 1 &&
        !options->limits.slicing_is_final &&
        planning->problem->operand_count <= FRUGAL_MAX_OPERANDS)
        TRY(plan_frugally(planning, &is_planned));
    return is_planned ? VKE_OK : slice_to_fit(planning);
}

// The search goes on from the orders of `start` for so many seconds, or is counted.
static vke_status plan_once(const struct problem *problem, const struct capabilities *capabilities,
                            const struct plan_options *options, struct orders start, double seconds,
                            struct plan *plan)
{
    *plan = (struct plan){.orders = options->order.known};
    slicing_start(&plan->slicing);
    bool counts_result = !options->limits.result_is_given || problem_overwrites_operand(problem);
    struct planning planning = {problem,         options,
                                capabilities,    plan,
                                options->limits, counts_result ? all_result_bytes(problem) : 0,
                                false,           INFINITY,
                                INFINITY,        options->order};
    planning.order.effort.seconds = seconds;
    planning.order.may_be_long = true;
    planning.order.start = start;
    if (planning.limits.work == 0)
        planning.limits.work = DEFAULT_WORK_LIMIT;
    if (planning.limits.memory == 0)
        planning.limits.memory =
            planning.result_bytes + PLAN_DEFAULT_HEAP_SHARE * (double)capabilities->heap_bytes;
    if (planning.limits.room > 0)
        planning.limits.memory =
            fmin(planning.limits.memory, planning.result_bytes + planning.limits.room);
    vke_status status = plan_within_limits(&planning);
    arena_free(&planning.arena);
    return status;
}

static bool is_better(const struct plan *plan, const struct plan *other)
{
    return !plan->refusal != !other->refusal ? !plan->refusal
                                             : plan->multiply_adds < other->multiply_adds;
}

// An effort begins with the default plan, so that it never ends with a worse one.
vke_status plan_create(const struct problem *problem, const struct capabilities *capabilities,
                       const struct plan_options *options, struct plan *plan)
{
    double seconds = options->order.path ? 0 : options->order.effort.seconds;
    double start = seconds > 0 ? seconds_now() : 0;
    if (options->watch && seconds > 0) {
        options->watch->start = start;
        options->watch->seconds = seconds;
    }
    TRY(plan_once(problem, capabilities, options, (struct orders){0}, 0, plan));
    if (seconds == 0 || (seconds -= seconds_now() - start) <= 0)
        return VKE_OK;
    struct plan other;
    vke_status status = plan_once(problem, capabilities, options, plan->orders, seconds, &other);
    if (status == VKE_OK && is_better(&other, plan)) {
        plan_free(plan);
        *plan = other;
    } else {
        plan_free(&other);
    }
    return status;
}

void plan_free(struct plan *plan)
{
    plan_free_schedules(plan);
    arena_free(&plan->arena);
}
