// A mask that is added, as in `s + where(…, 0, -inf)`, or multiplied, hides a score only if that is
// finite, and one of -1e9 only if the other scores are far higher. Interval arithmetic can show
// that, given a bound on the operands, which a run then has to check first.
#include "planner/graph/origins.h"
#include "planner/planning.h"
#include "shaders/kernels/arrange.h"

// What makes it worth a pass over the operands, and a wait for its answer.
#define LEAST_NANOSECONDS 1e6
#define LEAST_WORK_PER_BYTE 16.0
// Products of four numbers within the first, in long sums, are still finite in f32. Few operands
// would pass a check for less than the second.
#define GREATEST_BOUND 32768.0
#define LEAST_BOUND 8.0

static vke_status find_arithmetic_mask(struct arena *arena, const struct formula *formula,
                                       bool *is_found)
{
    enum origin *origins = NULL;
    TRY(find_origins(arena, formula, &origins));
    for (int index = 0; index < formula->count; index++) {
        const struct node *node = &formula->nodes[index];
        *is_found |= origins[index] == FROM_DATA &&
                     (node->function == FUNCTION_ADD || node->function == FUNCTION_SUBTRACT ||
                      node->function == FUNCTION_MULTIPLY) &&
                     smaller(origins[node->arguments[0]], origins[node->arguments[1]]) ==
                         FROM_COMPARED_POSITIONS;
    }
    return VKE_OK;
}

vke_status planning_choose_moderation(struct planning *planning)
{
    const struct capabilities *capabilities = planning->capabilities;
    const struct problem *problem = planning->problem;
    double work = planning->graph.multiply_adds;
    if (planning->options->doubts_operands || capabilities->never_waits ||
        work * rates_of(capabilities)->instruction <
            LEAST_NANOSECONDS * capabilities->compute_units ||
        work < LEAST_WORK_PER_BYTE * all_operand_bytes(problem))
        return VKE_OK;
    bool has_arithmetic_mask = false;
    double bound = GREATEST_BOUND;
    TRY(find_arithmetic_mask(&planning->arena, &problem->formula, &has_arithmetic_mask));
    TRY(hiding_find(&planning->plan->arena, problem, LEAST_BOUND, &bound, &planning->hiding));
    if (has_arithmetic_mask || planning->hiding.count > 0)
        planning->operand_bound = bound;
    return planning->hiding.count > 0 ? planning_build_slice(planning, 0, false) : VKE_OK;
}
