// Why a plan cannot run, in words and figures.
#include "planner/planning.h"

#include <stdio.h>

enum { REFUSAL_BYTES = 320 };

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

static double result_bytes(const struct problem *problem, int result)
{
    return buffer_rounded(problem_result_room(problem, result) *
                          dtype_facts[problem->results[result].dtype].bytes);
}

double all_result_bytes(const struct problem *problem)
{
    double bytes = 0;
    for (int result = 0; result < problem->result_count; result++)
        bytes += result_bytes(problem, result);
    return bytes;
}

static double largest_result_bytes(const struct problem *problem)
{
    double bytes = 0;
    for (int result = 0; result < problem->result_count; result++)
        bytes = fmax(bytes, result_bytes(problem, result));
    return bytes;
}

static double largest_tensor_bytes(const struct planning *planning)
{
    double bytes = largest_result_bytes(planning->problem);
    for (int operand = 0; operand < planning->problem->operand_count; operand++)
        bytes =
            fmax(bytes, bytes_spanned(planning->problem, &planning->problem->operands[operand]));
    return bytes;
}

bool planning_is_hopeless(const struct planning *planning)
{
    return planning->plan->multiply_adds > planning->limits.work ||
           largest_tensor_bytes(planning) > (double)planning->capabilities->max_allocation_bytes;
}

vke_status planning_word_refusal(struct planning *planning)
{
    struct plan *plan = planning->plan;
    double allocation = (double)planning->capabilities->max_allocation_bytes;
    char *text = NULL;
    TRY(ARENA_NEW(&plan->arena, text, REFUSAL_BYTES));
    plan->refusal = text;
    if (plan->multiply_adds > planning->limits.work) {
        (void)snprintf(text, REFUSAL_BYTES,
                       "this would take %.3g multiply-adds, beyond the limit of %.3g%s",
                       plan->multiply_adds, planning->limits.work,
                       plan->slicing.count > 0 ? ", when it is sliced to fit the memory" : "");
        return VKE_OK;
    }
    const char *what = "an intermediate result",
               *limit = "this device's limit, for one allocation,";
    double needed = planning->least_largest_bytes, allowed = allocation;
    if (planning_is_hopeless(planning)) {
        needed = largest_tensor_bytes(planning);
        what = needed > largest_result_bytes(planning->problem) ? "an operand" : "the result";
    } else if (needed <= allocation) {
        bool is_result = planning->result_bytes > planning->limits.memory;
        what = is_result                    ? "the result alone"
               : planning->result_bytes > 0 ? "the result and the scratch memory"
                                            : "the scratch memory";
        needed = is_result ? planning->result_bytes : planning->least_peak_bytes;
        limit = "the memory limit";
        allowed = planning->limits.memory;
    }
    (void)snprintf(text, REFUSAL_BYTES,
                   "%s would need at least %.15g bytes, beyond %s of %.15g; the work would take "
                   "%.3g multiply-adds",
                   what, needed, limit, floor(allowed), plan->multiply_adds);
    return VKE_OK;
}
