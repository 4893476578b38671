#include "planner/magnitudes.h"

#include "planner/labels.h"

#include <float.h>
#include <math.h>

static bool reads_only_elements(const struct problem_tensor *operand)
{
    for (int index = 0; index < operand->bracket_count; index++)
        if (operand->brackets[index].border == BORDER_NUMBER)
            return false;
    return true;
}

static struct bounds bound_operand(const struct problem_tensor *operand, double bound)
{
    const struct dtype_facts *facts = &dtype_facts[operand->dtype];
    if (!reads_only_elements(operand))
        return (struct bounds){0};
    if (facts->kind == KIND_INTEGER)
        return bounds_between((double)facts->least, (double)facts->greatest);
    return bound > 0 && facts->kind == KIND_REAL ? bounds_between(-bound, bound)
                                                 : (struct bounds){0};
}

static struct bounds bound_all_added(const struct problem *problem, enum value_type type,
                                     double bound)
{
    struct bounds sum = bounds_between(0, 0);
    for (int index = 0; sum.is_known && index < problem->operand_count; index++) {
        if (problem->operands[index].is_index)
            continue;
        struct bounds own = bound_operand(&problem->operands[index], bound);
        sum = own.is_known
                  ? bounds_in_type(type, bounds_between(sum.low + own.low, sum.high + own.high))
                  : own;
    }
    return sum;
}

// A scatter may leave a cell without terms.
static bool may_be_empty_extreme(const struct problem *problem, const struct node *node)
{
    bool has_bracket = false;
    for (int result = 0; result < problem->result_count; result++)
        has_bracket |= problem->results[result].bracket_count > 0;
    return has_bracket && (node->reduction == REDUCTION_MAX || node->reduction == REDUCTION_MIN);
}

struct bounds bound_in_problem(const struct problem *problem, const struct node *node,
                               const struct bounds *bounds, double operand_bound)
{
    struct bounds argument = bounds[node->arguments[0]], exact = {0};
    if (node->kind == NODE_OPERAND)
        exact = bound_operand(&problem->operands[node->slot], operand_bound);
    else if (node->kind == NODE_ALL_OPERANDS && node->function == FUNCTION_ADD)
        exact = bound_all_added(problem, node->type, operand_bound);
    else if (node->kind == NODE_WHOLE_POWER)
        exact = bound_whole_power(argument, node->number.whole);
    else if (node->kind == NODE_REDUCTION && !may_be_empty_extreme(problem, node))
        exact = bound_fold(node->reduction, argument, labels_size(node->folded, problem->extents));
    else
        return bound_computed(node, bounds);
    return bounds_in_type(node->type, exact);
}

// Numbers of at least this magnitude are multiples of the result, and so are their sums.
static double spacing_at(double least, enum value_type type)
{
    int digits = type == TYPE_F64 ? DBL_MANT_DIG : FLT_MANT_DIG;
    return least > 0 && isfinite(least) ? ldexp(1, ilogb(least) + 1 - digits) : least;
}

// Sets `least` and `most` for the functions that have a rule.
static void apply_function(const struct node *node, const struct magnitudes *all,
                           struct magnitudes *own)
{
    const struct magnitudes *x = &all[node->arguments[node->function == FUNCTION_WHERE]],
                            *y = &all[node->arguments[node->argument_count - 1]];
    switch (node->function) {
    case FUNCTION_ADD:
    case FUNCTION_SUBTRACT:
        own->least = own->spacing = fmin(x->spacing, y->spacing);
        own->most = x->most + y->most;
        break;
    case FUNCTION_MULTIPLY:
        own->least = x->least * y->least;
        own->most = fmax(x->most, 1) * fmax(y->most, 1);
        break;
    case FUNCTION_DIVIDE:
        own->least = x->least / y->most;
        own->most = fmax(x->most, 1) / fmin(y->least, 1);
        break;
    case FUNCTION_SQRT:
        own->least = sqrt(x->least) / 2;
        own->most = sqrt(x->most) * 2;
        break;
    case FUNCTION_EXP:
        own->least = exp(-x->most) / 2;
        own->most = exp(x->most) * 2;
        break;
    case FUNCTION_NEGATE:
    case FUNCTION_ABS:
    case FUNCTION_RELU:
    case FUNCTION_CAST:
    case FUNCTION_MINIMUM:
    case FUNCTION_MAXIMUM:
    case FUNCTION_WHERE:
        own->least = fmin(x->least, y->least);
        own->most = fmax(x->most, y->most);
        break;
    default:
        own->least = function_gives_truth(node->function);
    }
}

static struct magnitudes magnitudes_of(const struct problem *problem, const struct node *node,
                                       const struct magnitudes *all, struct bounds bounds,
                                       double floor)
{
    struct magnitudes own = {bounds, 0, bounds_magnitude(bounds)}, x = all[node->arguments[0]];
    if (!type_is_real(node->type)) {
        own.least = !type_is_complex(node->type);
    } else if (node->kind == NODE_OPERAND && bounds.is_known) {
        own.least = dtype_facts[problem->operands[node->slot].dtype].kind == KIND_REAL ? floor : 1;
    } else if (node->kind == NODE_INDEX) {
        own.least = 1;
    } else if (node->kind == NODE_FUNCTION) {
        apply_function(node, all, &own);
    } else if (node->kind == NODE_WHOLE_POWER && node->number.whole > 0) {
        own.least = pow(x.least, (double)node->number.whole);
        own.most = pow(x.most, (double)node->number.whole);
    }
    // 0 times infinity, or infinity over itself.
    own.least = isnan(own.least) ? 0 : own.least;
    if (bounds.is_known)
        own.least = own.most == 0 ? INFINITY : fmax(own.least, fmax(bounds.low, -bounds.high));
    own.spacing = fmax(own.spacing, spacing_at(own.least, node->type));
    return own;
}

vke_status find_magnitudes(struct arena *arena, const struct problem *problem,
                           struct moderation moderation, struct magnitudes **magnitudes)
{
    struct bounds *bounds = NULL;
    TRY(ARENA_NEW(arena, bounds, problem->formula.count));
    TRY(ARENA_NEW(arena, *magnitudes, problem->formula.count));
    for (int index = 0; index < problem->formula.count; index++) {
        const struct node *node = &problem->formula.nodes[index];
        // A slice's positions start anywhere.
        bounds[index] = node->kind == NODE_INDEX
                            ? bounds_in_type(node->type, bounds_between(0, 0x1p63))
                            : bound_in_problem(problem, node, bounds, moderation.bound);
        (*magnitudes)[index] =
            magnitudes_of(problem, node, *magnitudes, bounds[index], moderation.floor);
    }
    return VKE_OK;
}
