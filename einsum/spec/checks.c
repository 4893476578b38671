#include "einsum/spec/checks.h"

#include "runtime/numbers.h"

// The last of the nodes folds the bracket's labels. Positions that count along those come after the
// problem's own.
static vke_status make_check(struct arena *arena, const struct bound_spec *bound, int number,
                             struct formula formula, vke_dtype dtype, struct bound_spec *check)
{
    const struct problem *given = &bound->problem;
    struct label_set labels = given->brackets[number].labels;
    struct problem *problem = &check->problem;
    struct problem_tensor *operands = NULL, *positions = NULL;
    struct labelled_axis *axes = NULL;
    *check =
        (struct bound_spec){.names = bound->names, bound->has_integer_labels, bound->vocabulary};
    TRY(ARENA_COPY(arena, check->results, &(struct layout){dtype}, 1));
    TRY(ARENA_COPY(arena, operands, given->operands, given->operand_count));
    TRY(ARENA_COPY(arena, positions, given->positions, given->positions_count));
    TRY(ARENA_NEW(arena, axes, labels.count));
    int64_t stride = 1;
    for (int index = labels.count - 1; index >= 0; index--) {
        axes[index] = (struct labelled_axis){labels.labels[index], stride};
        stride = saturating_product(stride, given->extents[labels.labels[index]]);
    }
    positions[given->positions_count] =
        (struct problem_tensor){.axis_count = labels.count, .axes = axes};
    for (int operand = 0; operand < given->operand_count; operand++)
        operands[operand].overlap = OVERLAP_NONE;
    *problem = (struct problem){given->label_count,
                                given->operand_count,
                                1,
                                given->extents,
                                operands,
                                .formula.count = formula.count,
                                .positions_count = given->positions_count + 1,
                                positions,
                                given->bracket_count,
                                given->brackets};
    formula.nodes[formula.count - 1].folded = labels;
    TRY(ARENA_COPY(arena, problem->formula.nodes, formula.nodes, formula.count));
    return ARENA_COPY(arena, problem->results, &(struct problem_tensor){dtype}, 1);
}

static vke_status reduce_within(struct arena *arena, const struct bound_spec *bound, int number,
                                enum reduction_id reduction, struct bound_spec *check)
{
    struct node nodes[] = {{NODE_IS_WITHIN, TYPE_I32, .slot = number},
                           {NODE_REDUCTION, TYPE_I32, .reduction = reduction,
                            .slot = bound->problem.positions_count, .argument_count = 1}};
    return make_check(arena, bound, number, (struct formula){nodes, COUNT_OF(nodes)},
                      reduction == REDUCTION_ARGMIN ? VKE_I64 : VKE_I32, check);
}

vke_status check_of_bracket(struct arena *arena, const struct bound_spec *bound, int number,
                            struct bound_spec *check)
{
    return reduce_within(arena, bound, number, REDUCTION_NANMIN, check);
}

vke_status first_stray_of(struct arena *arena, const struct bound_spec *bound, int number,
                          struct bound_spec *check)
{
    return reduce_within(arena, bound, number, REDUCTION_ARGMIN, check);
}

vke_status index_value_at(struct arena *arena, const struct bound_spec *bound, int number,
                          int operand, int64_t place, struct bound_spec *check)
{
    struct node nodes[] = {
        {NODE_INDEX, TYPE_WHOLE, .slot = bound->problem.positions_count},
        {NODE_CONSTANT, TYPE_WHOLE, .number = {(double)place, place, true}},
        {NODE_FUNCTION, TYPE_WHOLE, FUNCTION_EQUAL, .argument_count = 2, .arguments = {0, 1}},
        {NODE_OPERAND, TYPE_WHOLE, .slot = operand},
        {NODE_CONSTANT, TYPE_WHOLE, .number.is_whole = true},
        {NODE_FUNCTION, TYPE_WHOLE, FUNCTION_WHERE, .argument_count = 3, .arguments = {2, 3, 4}},
        {NODE_REDUCTION, TYPE_WHOLE, .reduction = REDUCTION_SUM, .argument_count = 1,
         .arguments = {5}}};
    return make_check(arena, bound, number, (struct formula){nodes, COUNT_OF(nodes)}, VKE_I64,
                      check);
}
