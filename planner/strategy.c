// Slices one label at a time, adapting the order to each cut, until the plan fits.
#include "planner/strategy.h"

#include "planner/scratch.h"

#include <math.h>
#include <stdio.h>

#define DEFAULT_WORK_LIMIT 1e16
#define DEFAULT_HEAP_SHARE 0.5

enum {
    REFUSAL_BYTES = 320,
    // The partial results of split folds may take a sixteenth of the heap. Under a limit the heap
    // is said to be this many times the room that is left.
    HEAPS_PER_ROOM = 4,
};

struct planning {
    const struct problem *problem;
    const struct plan_options *options;
    struct capabilities capabilities;
    struct strategy *strategy;
    double result_bytes, memory_limit, work_limit;
    double least_peak_bytes; // of any slicing that was tried
    int64_t whole_heap_bytes;

    struct arena arena; // holds the rest, which is of the slicing in hand
    struct problem slice;
    struct graph graph;
};

static void free_plans(struct strategy *strategy)
{
    while (strategy->plan_count > 0)
        plan_free(&strategy->plans[--strategy->plan_count]);
}

static double bytes_spanned(const struct problem *problem, const struct problem_tensor *tensor)
{
    double span = 1;
    for (int index = 0; index < tensor->axis_count; index++) {
        int64_t extent = problem->extents[tensor->axes[index].label];
        if (extent == 0)
            return 0;
        span += fabs((double)tensor->axes[index].stride) * (double)(extent - 1);
    }
    return span * dtype_facts[tensor->dtype].bytes;
}

// Strides saturate in tensors that only a plan describes, so this goes by the extents.
static double result_bytes(const struct problem *problem)
{
    double size = dtype_facts[problem->result.dtype].bytes;
    for (int index = 0; index < problem->result.axis_count; index++) {
        int64_t extent = problem->extents[problem->result.axes[index].label];
        size = extent == 0 || size == 0 ? 0 : size * (double)extent;
    }
    return scratch_rounded(size);
}

static double largest_tensor_bytes(const struct planning *planning)
{
    double bytes = planning->result_bytes;
    for (int operand = 0; operand < planning->problem->operand_count; operand++)
        bytes =
            fmax(bytes, bytes_spanned(planning->problem, &planning->problem->operands[operand]));
    return bytes;
}

// An operand that the result overwrites may need a detour through scratch memory. A target exists
// already, so the detour takes the place of the result in the count.
static double peak_with(const struct planning *planning, double scratch_bytes)
{
    const struct slicing *slicing = &planning->strategy->slicing;
    for (int operand = 0; slicing->count == 0 && operand < planning->problem->operand_count;
         operand++)
        if (planning->problem->operands[operand].overlap != OVERLAP_NONE)
            return fmax(planning->result_bytes, scratch_bytes);
    return planning->result_bytes + scratch_bytes + slicing_buffer_bytes(slicing);
}

static vke_status build_slice(struct planning *planning, int variant, bool refines)
{
    struct strategy *strategy = planning->strategy;
    arena_free(&planning->arena);
    TRY(slicing_problem(&planning->arena, &strategy->slicing, planning->problem, variant,
                        &planning->slice));
    planning->graph = (struct graph){&planning->arena,
                                     &planning->slice,
                                     planning->options,
                                     .orders = &strategy->orders,
                                     .order_arena = &strategy->arena,
                                     .refines_orders = refines};
    return graph_build(&planning->graph);
}

// Estimates from the graph of a full slice.
static void estimate(struct planning *planning)
{
    struct strategy *strategy = planning->strategy;
    strategy->multiply_adds = planning->graph.multiply_adds * (double)strategy->slicing.slices;
    strategy->peak_bytes = peak_with(planning, planning->graph.live_bytes);
}

// Starts from the graph of a full slice, and leaves that of the last variant.
static vke_status schedule_slices(struct planning *planning, bool is_sketch)
{
    struct strategy *strategy = planning->strategy;
    double scratch_bytes = planning->graph.live_bytes;
    free_plans(strategy);
    strategy->multiply_adds = 0;
    for (int variant = 0; variant < 1 << strategy->slicing.ragged_count; variant++) {
        struct plan *plan = &strategy->plans[strategy->plan_count++];
        *plan = (struct plan){0};
        if (variant > 0)
            TRY(build_slice(planning, variant, false));
        TRY(graph_schedule(&planning->graph, &planning->capabilities, is_sketch, plan));
        double bytes = 0;
        for (int block = 0; block < plan->scratch_count; block++)
            bytes += (double)plan->scratch_bytes[block];
        scratch_bytes = fmax(scratch_bytes, bytes);
        strategy->multiply_adds +=
            plan->multiply_adds * slicing_variant_count(&strategy->slicing, variant);
    }
    strategy->peak_bytes = peak_with(planning, scratch_bytes);
    return VKE_OK;
}

static bool fits(const struct planning *planning)
{
    return planning->strategy->peak_bytes <= planning->memory_limit &&
           planning->graph.largest_bytes <= (double)planning->capabilities.max_allocation_bytes;
}

static bool is_hopeless(const struct planning *planning)
{
    return planning->strategy->multiply_adds > planning->work_limit ||
           largest_tensor_bytes(planning) > (double)planning->capabilities.max_allocation_bytes;
}

static vke_status word_refusal(struct planning *planning)
{
    struct strategy *strategy = planning->strategy;
    double allocation = (double)planning->capabilities.max_allocation_bytes;
    char *text = NULL;
    TRY(ARENA_NEW(&strategy->arena, text, REFUSAL_BYTES));
    strategy->refusal = text;
    if (strategy->multiply_adds > planning->work_limit)
        (void)snprintf(text, REFUSAL_BYTES,
                       "this would take %.3g multiply-adds, beyond the limit of %.3g",
                       strategy->multiply_adds, planning->work_limit);
    else if (is_hopeless(planning) || strategy->peak_bytes <= planning->memory_limit)
        (void)snprintf(text, REFUSAL_BYTES,
                       "a tensor of %.3g bytes is beyond this device's limit of %.0f for one "
                       "allocation; the work would take %.3g multiply-adds",
                       is_hopeless(planning) ? largest_tensor_bytes(planning)
                                             : planning->graph.largest_bytes,
                       allocation, strategy->multiply_adds);
    else
        (void)snprintf(text, REFUSAL_BYTES,
                       "this would need at least %.6g bytes, beyond the memory limit of %.6g, and "
                       "%.3g multiply-adds",
                       planning->least_peak_bytes, planning->memory_limit, strategy->multiply_adds);
    return VKE_OK;
}

static vke_status refuse(struct planning *planning)
{
    TRY(word_refusal(planning));
    if (!planning->options->describes_refused_work)
        return fail(VKE_ERROR_LIMIT, "%s", planning->strategy->refusal);
    // What is not to run need not be cut small to save memory.
    planning->capabilities.heap_bytes = planning->whole_heap_bytes;
    return schedule_slices(planning, true);
}

static vke_status advance(struct planning *planning, bool counts_operands, bool *has_advanced)
{
    const struct plan_options *options = planning->options;
    struct strategy *strategy = planning->strategy;
    *has_advanced = false;
    if (options->slicing_is_final || planning->result_bytes > planning->memory_limit ||
        (isinf(planning->memory_limit) && strategy->slicing.slices >= options->min_slices))
        return VKE_OK;
    TRY(slicing_prepare(&strategy->arena, planning->problem, &strategy->slicing));
    TRY(slicing_advance(&strategy->slicing, planning->problem, &planning->graph, counts_operands,
                        has_advanced));
    return *has_advanced ? build_slice(planning, 0, !options->path && options->orders.count == 0)
                         : VKE_OK;
}

// Slicing that did not reach its goal is undone, so that the figures are those of the work itself.
static vke_status give_up(struct planning *planning)
{
    if (!planning->options->slicing_is_final)
        slicing_start(&planning->strategy->slicing);
    TRY(build_slice(planning, 0, false));
    estimate(planning);
    planning->strategy->peak_bytes =
        fmax(planning->strategy->peak_bytes, planning->least_peak_bytes);
    return refuse(planning);
}

static vke_status slice_to_fit(struct planning *planning)
{
    struct strategy *strategy = planning->strategy;
    for (bool has_advanced = true; has_advanced;) {
        estimate(planning);
        if (is_hopeless(planning) && !planning->options->describes_refused_work)
            return refuse(planning);
        bool seems_to_fit = fits(planning);
        if (seems_to_fit && strategy->slicing.slices < planning->options->min_slices) {
            TRY(advance(planning, true, &has_advanced));
            if (has_advanced)
                continue;
        }
        if (seems_to_fit) {
            strategy->refusal = NULL;
            if (is_hopeless(planning))
                TRY(word_refusal(planning));
            TRY(schedule_slices(planning, strategy->refusal != NULL));
            if (fits(planning))
                return VKE_OK;
            TRY(build_slice(planning, 0, false));
        }
        planning->least_peak_bytes = fmin(planning->least_peak_bytes, strategy->peak_bytes);
        TRY(advance(planning, seems_to_fit, &has_advanced));
    }
    return give_up(planning);
}

static vke_status plan_within_limits(struct planning *planning)
{
    const struct plan_options *options = planning->options;
    struct strategy *strategy = planning->strategy;
    TRY(build_slice(planning, 0, false));
    // Nothing is ordered over an empty label, so any path will do there.
    if (options->path && planning->graph.path_used != options->path_length &&
        !problem_has_empty_label(planning->problem))
        return fail(VKE_ERROR_ARGUMENT, "the path has %d pairs, but this contraction takes %d",
                    options->path_length, planning->graph.path_used);
    for (int index = 0; index < options->sliced_count; index++) {
        TRY(slicing_prepare(&strategy->arena, planning->problem, &strategy->slicing));
        TRY(slicing_set(&strategy->slicing, planning->problem, options->sliced[index]));
    }
    if (options->sliced_count > 0)
        TRY(build_slice(planning, 0, false));
    return slice_to_fit(planning);
}

vke_status strategy_create(const struct problem *problem, const struct capabilities *capabilities,
                           const struct plan_options *options, struct strategy *strategy)
{
    *strategy = (struct strategy){.orders = options->orders};
    slicing_start(&strategy->slicing);
    struct planning planning = {problem,
                                options,
                                *capabilities,
                                strategy,
                                result_bytes(problem),
                                .least_peak_bytes = INFINITY,
                                .whole_heap_bytes = capabilities->heap_bytes};
    planning.work_limit = options->work_limit > 0 ? options->work_limit : DEFAULT_WORK_LIMIT;
    planning.memory_limit =
        options->memory_limit > 0
            ? options->memory_limit
            : planning.result_bytes + DEFAULT_HEAP_SHARE * (double)capabilities->heap_bytes;
    double room = fmax(planning.memory_limit - planning.result_bytes, 0);
    if (room * HEAPS_PER_ROOM < (double)capabilities->heap_bytes)
        planning.capabilities.heap_bytes = (int64_t)(room * HEAPS_PER_ROOM);
    vke_status status = plan_within_limits(&planning);
    arena_free(&planning.arena);
    return status;
}

void strategy_free(struct strategy *strategy)
{
    free_plans(strategy);
    arena_free(&strategy->arena);
}
