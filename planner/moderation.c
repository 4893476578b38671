// A mask that is added, as in `s + where(…, 0, -inf)`, or multiplied, hides a score only if that is
// finite, and one of -1e9 only if the other scores are far higher. Interval arithmetic can show
// that, given a bound on the operands, which a run then has to check first. The same check lets a
// fold over pairs take the faster ways of graph/factoring.c.
#include "planner/graph/origins.h"
#include "planner/planning.h"
#include "shaders/kernels/arrange.h"

#include <math.h>

// What makes it worth a pass over the operands, and a wait for its answer.
#define LEAST_NANOSECONDS 1e6
#define LEAST_INSTRUCTIONS_PER_BYTE 16.0
// Products of four numbers within the first, in long sums, are still finite in f32. Few operands
// would pass a check for less than the second.
#define GREATEST_BOUND 32768.0
#define LEAST_BOUND 8.0

// From those that the most operands pass. Each of the others serves a way that those before do not.
static const struct moderation moderations[] = {
    {0, 0x1p40},         // masked products of two
    {0, GREATEST_BOUND}, // and of more
    {0x1p-40, 0x1p40},   // quotients, and differences whose squares are normal in f32
    {0x1p-27, 0x1p12},   // the squares of such quotients
    {0, 300},            // exponentials of two addends in f64
    {0, 28},             // and in f32
    {0, 16},             // and of up to four
};

// Whether a mask among its arguments may decide it alone, as in `b and index(k) <= index(q)`.
static bool passes_mask_on(const struct node *node, const enum origin *origins)
{
    return function_gives_truth(node->function) || node->function == FUNCTION_CAST ||
           (node->function == FUNCTION_WHERE && origins[node->arguments[1]] != FROM_DATA &&
            origins[node->arguments[2]] != FROM_DATA);
}

// Marks the sums and products of data that have a mask among their terms, at any depth.
static vke_status find_masked(struct arena *arena, const struct formula *formula, bool **is_masked,
                              int *count)
{
    enum origin *origins = NULL;
    bool *is_mask = NULL;
    TRY(find_origins(arena, formula, &origins));
    TRY(ARENA_NEW(arena, is_mask, formula->count));
    TRY(ARENA_NEW(arena, *is_masked, formula->count));
    for (int index = 0; index < formula->count; index++) {
        const struct node *node = &formula->nodes[index];
        is_mask[index] = origins[index] == FROM_COMPARED_POSITIONS;
        for (int place = 0; passes_mask_on(node, origins) && place < node->argument_count; place++)
            is_mask[index] |=
                is_mask[node->arguments[place]] || (*is_masked)[node->arguments[place]];
        if (origins[index] != FROM_DATA ||
            (node->function != FUNCTION_ADD && node->function != FUNCTION_SUBTRACT &&
             node->function != FUNCTION_MULTIPLY))
            continue;
        for (int place = 0; place < node->argument_count; place++)
            (*is_masked)[index] |=
                is_mask[node->arguments[place]] || (*is_masked)[node->arguments[place]];
        *count += (*is_masked)[index];
    }
    return VKE_OK;
}

static vke_status count_finite_terms(struct planning *planning, const bool *is_masked, double bound,
                                     int *count)
{
    const struct formula *formula = &planning->problem->formula;
    struct magnitudes *magnitudes = NULL;
    TRY(find_magnitudes(&planning->arena, planning->problem, (struct moderation){0, bound},
                        &magnitudes));
    *count = 0;
    for (int index = 0; index < formula->count; index++)
        for (int place = 0; is_masked[index] && place < formula->nodes[index].argument_count;
             place++)
            *count += isfinite(
                bounds_magnitude(magnitudes[formula->nodes[index].arguments[place]].bounds));
    return VKE_OK;
}

// Halves the bound while a lower one would keep more of the masked terms finite.
static vke_status lower_bound(struct planning *planning, const bool *is_masked, double *bound)
{
    int most = 0, finite = 0;
    TRY(count_finite_terms(planning, is_masked, LEAST_BOUND, &most));
    while (*bound > LEAST_BOUND) {
        TRY(count_finite_terms(planning, is_masked, *bound, &finite));
        if (finite >= most)
            break;
        *bound /= 2;
    }
    return VKE_OK;
}

static bool is_worth_a_check(const struct planning *planning, double instructions)
{
    const struct capabilities *capabilities = planning->capabilities;
    return instructions * rates_of(capabilities)->instruction >=
               LEAST_NANOSECONDS * capabilities->compute_units &&
           instructions >= LEAST_INSTRUCTIONS_PER_BYTE * all_operand_bytes(planning->problem);
}

static vke_status assume_for_masks(struct planning *planning)
{
    const struct problem *problem = planning->problem;
    bool *is_masked = NULL;
    int masked_count = 0;
    double bound = GREATEST_BOUND;
    TRY(find_masked(&planning->arena, &problem->formula, &is_masked, &masked_count));
    if (masked_count > 0)
        TRY(lower_bound(planning, is_masked, &bound));
    TRY(hiding_find(&planning->plan->arena, problem, LEAST_BOUND, &bound, &planning->hiding));
    if (masked_count > 0 || planning->hiding.count > 0)
        planning->operand_bound = bound;
    return VKE_OK;
}

static double instructions_forgone(const struct planning *planning)
{
    struct forgone forgone = planning->graph.forgone;
    return forgone.instructions +
           (planning->capabilities->divides_exactly ? 0 : forgone.correcting);
}

// Lowers the formula under each moderation, and keeps one only for what it saves over those before.
static vke_status assume_for_folds(struct planning *planning)
{
    struct moderation best = {0};
    double forgone = instructions_forgone(planning);
    if (!is_worth_a_check(planning, forgone))
        return VKE_OK;
    for (int index = 0; index < COUNT_OF(moderations) && is_worth_a_check(planning, forgone);
         index++) {
        planning->moderation = moderations[index];
        if (planning->operand_bound > 0)
            planning->moderation.bound = fmin(planning->moderation.bound, planning->operand_bound);
        TRY(planning_build_slice(planning, 0, false));
        if (is_worth_a_check(planning, forgone - instructions_forgone(planning))) {
            best = planning->moderation;
            forgone = instructions_forgone(planning);
        }
    }
    planning->moderation = best;
    planning->operand_bound = best.bound > 0 ? best.bound : planning->operand_bound;
    return planning_build_slice(planning, 0, false);
}

vke_status planning_choose_moderation(struct planning *planning)
{
    if (planning->options->doubts_operands)
        return VKE_OK;
    if (is_worth_a_check(planning, planning->graph.multiply_adds))
        TRY(assume_for_masks(planning));
    if (planning->hiding.count > 0)
        TRY(planning_build_slice(planning, 0, false));
    return assume_for_folds(planning);
}
