// A mask that is added, as in `s + where(…, 0, -inf)`, or multiplied, hides a score only if that is
// finite, and one of -1e9 only if the other scores are far higher. Interval arithmetic can show
// that, given a bound on the operands, which a run then has to check first. Likewise a norm need
// not rescale at each element, if it is of differences whose squares are all in range.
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
// Numbers of f32 between these differ by 2^-63 or more, if at all, whose square is still normal.
// And 2^44 of the greatest squares have a finite sum.
#define DISTANCE_FLOOR 0x1p-40
#define DISTANCE_BOUND 0x1p40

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

// `weight` is in instructions for each multiply-add.
static bool is_worth_a_check(const struct planning *planning, double weight)
{
    const struct capabilities *capabilities = planning->capabilities;
    double work = planning->graph.multiply_adds;
    return work * weight * rates_of(capabilities)->instruction >=
               LEAST_NANOSECONDS * capabilities->compute_units &&
           work >= LEAST_WORK_PER_BYTE * all_operand_bytes(planning->problem);
}

static vke_status assume_for_masks(struct planning *planning)
{
    const struct problem *problem = planning->problem;
    bool has_arithmetic_mask = false;
    double bound = GREATEST_BOUND;
    TRY(find_arithmetic_mask(&planning->arena, &problem->formula, &has_arithmetic_mask));
    TRY(hiding_find(&planning->plan->arena, problem, LEAST_BOUND, &bound, &planning->hiding));
    if (has_arithmetic_mask || planning->hiding.count > 0)
        planning->operand_bound = bound;
    return VKE_OK;
}

// A root's gradient at 0 is not that of a norm, so a backward pass keeps its norms.
static void assume_for_distances(struct planning *planning)
{
    const struct problem *problem = planning->problem;
    for (int index = 0; !problem->gradient_of && index < problem->formula.count; index++)
        if (is_distance(problem, &problem->formula.nodes[index]))
            planning->operand_floor = DISTANCE_FLOOR;
    if (planning->operand_floor > 0 && planning->operand_bound == 0)
        planning->operand_bound = DISTANCE_BOUND;
}

vke_status planning_choose_moderation(struct planning *planning)
{
    if (planning->options->doubts_operands || planning->capabilities->never_waits)
        return VKE_OK;
    if (is_worth_a_check(planning, 1))
        TRY(assume_for_masks(planning));
    if (is_worth_a_check(planning, functions[FUNCTION_ADD_SQUARES].weight))
        assume_for_distances(planning);
    return planning->hiding.count > 0 || planning->operand_floor > 0
               ? planning_build_slice(planning, 0, false)
               : VKE_OK;
}
