#include "planner/steps/bounds.h"

#include <math.h>

// Whole numbers up to these are exact in every real type, and here.
#define EXACT_IN_F32 0x1p24
#define EXACT_IN_F64 0x1p53
// Far more than any device's rounding of one function, and than what it may flush to zero.
#define SLACK_SHARE 0x1p-18
#define SLACK 1e-30
// For a long sum, and for a function whose exact range has round ends.
#define AMPLE 2.0

static const struct bounds unknown = {0};

static struct bounds between(double one, double other)
{
    return (struct bounds){!isnan(one) && !isnan(other), fmin(one, other), fmax(one, other)};
}

static struct bounds hull(struct bounds one, struct bounds other)
{
    return (struct bounds){one.is_known && other.is_known, fmin(one.low, other.low),
                           fmax(one.high, other.high)};
}

static bool holds_zero(struct bounds bounds)
{
    return bounds.low <= 0 && bounds.high >= 0;
}

static struct bounds truth_of(struct bounds bounds)
{
    return between(!holds_zero(bounds), bounds.low != 0 || bounds.high != 0);
}

static bool is_finite(struct bounds bounds)
{
    return isfinite(bounds.low) && isfinite(bounds.high);
}

// For the functions that are monotonic in each argument. Any other gives NaN.
static double apply(enum function_id function, double x, double y)
{
    switch (function) {
    case FUNCTION_ADD:
        return x + y;
    case FUNCTION_SUBTRACT:
        return x - y;
    case FUNCTION_MULTIPLY:
        return x * y;
    case FUNCTION_DIVIDE:
        return x / y;
    case FUNCTION_NEGATE:
        return -x;
    case FUNCTION_CAST:
        return x;
    case FUNCTION_FLOOR:
        return floor(x);
    case FUNCTION_SQRT:
        return sqrt(x);
    case FUNCTION_LOG:
        return log(x);
    case FUNCTION_MINIMUM:
        return fmin(x, y);
    case FUNCTION_MAXIMUM:
        return fmax(x, y);
    case FUNCTION_LESS:
        return x < y;
    case FUNCTION_LESS_EQUAL:
        return x <= y;
    case FUNCTION_GREATER:
        return x > y;
    case FUNCTION_GREATER_EQUAL:
        return x >= y;
    default:
        return NAN;
    }
}

static struct bounds bound_function(enum function_id function, struct bounds x, struct bounds y)
{
    bool may_be_zero_times_infinity =
        (holds_zero(x) && !is_finite(y)) || (holds_zero(y) && !is_finite(x));
    if (!x.is_known || !y.is_known || (function == FUNCTION_DIVIDE && holds_zero(y)) ||
        (function == FUNCTION_MULTIPLY && may_be_zero_times_infinity))
        return unknown;
    if (function == FUNCTION_TANH || function == FUNCTION_SIGMOID || function == FUNCTION_SIN ||
        function == FUNCTION_COS)
        return is_finite(x) ? between(-AMPLE, AMPLE) : unknown;
    if (function == FUNCTION_RELU)
        return between(fmax(x.low, 0), fmax(x.high, 0));
    if (function == FUNCTION_NOT)
        return between(1 - truth_of(x).high, 1 - truth_of(x).low);
    if (function == FUNCTION_AND || function == FUNCTION_OR) {
        function = function == FUNCTION_AND ? FUNCTION_MINIMUM : FUNCTION_MAXIMUM;
        x = truth_of(x);
        y = truth_of(y);
    }
    if (function == FUNCTION_ABS)
        return hull(between(fabs(x.low), fabs(x.high)),
                    holds_zero(x) ? between(0, 0) : between(fabs(x.low), fabs(x.low)));
    if (function == FUNCTION_EQUAL || function == FUNCTION_NOT_EQUAL) {
        bool may_be_equal = x.low <= y.high && y.low <= x.high,
             must_be_equal = x.high <= y.low && y.high <= x.low;
        return function == FUNCTION_EQUAL ? between(must_be_equal, may_be_equal)
                                          : between(!must_be_equal, !may_be_equal);
    }
    return hull(between(apply(function, x.low, y.low), apply(function, x.low, y.high)),
                between(apply(function, x.high, y.low), apply(function, x.high, y.high)));
}

// NaN where the device's own value may be infinite.
static double widen(double end, double direction)
{
    if (isinf(end) || (end == floor(end) && fabs(end) <= EXACT_IN_F32))
        return end;
    return fabs(end) > 1 / SLACK ? NAN : end + direction * (fabs(end) * SLACK_SHARE + SLACK);
}

// From what exact arithmetic gives to what the type may come to.
static struct bounds in_type(enum value_type type, struct bounds bounds)
{
    double limit = type == TYPE_I32 ? INT32_MAX : EXACT_IN_F64;
    switch (type) {
    case TYPE_F32:
    case TYPE_F64:
        return bounds.is_known ? between(widen(bounds.low, -1), widen(bounds.high, 1)) : unknown;
    case TYPE_I32:
    case TYPE_I64:
    case TYPE_WHOLE:
    case TYPE_POSITION:
        return bounds.low > -limit && bounds.high < limit ? bounds : unknown;
    default:
        return unknown;
    }
}

static struct bounds bound_node(const struct step *step, const struct node *node,
                                const struct bounds *inner, const struct bounds *bounds)
{
    if (node->kind == NODE_INNER)
        return step_reads_weight(step, node) ? unknown : inner[node->slot];
    if (node->kind == NODE_CONSTANT) {
        bool is_real = node->type == TYPE_F32 || node->type == TYPE_F64;
        double value = is_real ? node->number.real : (double)node->number.whole;
        return between(value, value);
    }
    if (node->kind == NODE_OPERAND && tensor_has_known_positions(&step->tensors[node->slot])) {
        struct reach reach = step_reach(step, node->slot),
                     travel = step->tensors[node->slot].travel;
        double first = (double)step->tensors[node->slot].offset;
        return between(first + (double)reach.low + (double)travel.low,
                       first + (double)reach.high + (double)travel.high);
    }
    if (node->kind == NODE_OPERAND && step->tensors[node->slot].magnitude > 0 &&
        tensor_is_strided(&step->tensors[node->slot]))
        return between(-step->tensors[node->slot].magnitude, step->tensors[node->slot].magnitude);
    if (node->kind != NODE_FUNCTION)
        return unknown;
    const int *arguments = node->arguments;
    if (node->function != FUNCTION_WHERE)
        return bound_function(node->function, bounds[arguments[0]],
                              bounds[arguments[node->argument_count - 1]]);
    int choice = bounds_choice(bounds[arguments[0]]);
    return choice ? bounds[arguments[choice]] : hull(bounds[arguments[1]], bounds[arguments[2]]);
}

static void bound_nodes(const struct step *step, const struct formula *region,
                        const struct bounds *inner, struct bounds total, struct bounds *bounds)
{
    for (int index = 0; index < region->count; index++) {
        const struct node *node = &region->nodes[index];
        bounds[index] = in_type(
            node->type, node->kind == NODE_TOTAL ? total : bound_node(step, node, inner, bounds));
    }
}

// What a finish starts from, if that is a plain sum. `room` is for the nodes of its body.
static struct bounds bound_total(const struct step *step, enum region finish,
                                 const struct bounds *inner, struct bounds *room)
{
    bool is_own = finish == REGION_FINISH;
    if (finish % 2 == 0 || step->regions[finish - 1].count == 0 ||
        (is_own ? step->fold : step->inner_folds[finish / 2]) != REDUCTION_SUM ||
        (!is_own && step->kind != STEP_NESTED))
        return unknown;
    const struct formula *body = &step->regions[finish - 1];
    bound_nodes(step, body, inner, unknown, room);
    struct bounds term = room[body->count - 1];
    double count = (double)(is_own ? step_size(step, true) : step->depths[finish / 2].extent),
           most = AMPLE * count * fmax(fabs(term.low), fabs(term.high));
    return term.is_known && isfinite(most) ? between(-most, most) : unknown;
}

void bound_region(const struct step *step, const struct formula *region, const struct bounds *inner,
                  struct bounds *bounds)
{
    bound_nodes(step, region, inner,
                bound_total(step, (enum region)(region - step->regions), inner, bounds), bounds);
}

double bound_magnitude(const struct step *step)
{
    struct bounds bounds[STEP_MAX_NODES];
    if (step->kind != STEP_MAP && step->kind != STEP_FOLD)
        return 0;
    bound_region(step, &step->finish, (struct bounds[STEP_MAX_INNER]){0}, bounds);
    struct bounds own = bounds[step->finish.count - 1];
    return own.is_known && is_finite(own) ? fmax(fabs(own.low), fabs(own.high)) : 0;
}
