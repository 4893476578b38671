#include "planner/intervals.h"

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

struct bounds bounds_between(double one, double other)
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
    return bounds_between(!holds_zero(bounds), bounds.low != 0 || bounds.high != 0);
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
    case FUNCTION_EXP:
        return exp(x);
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
        return function_gives_truth(function) ? bounds_between(0, 1) : unknown;
    if (function == FUNCTION_TANH || function == FUNCTION_SIGMOID || function == FUNCTION_SIN ||
        function == FUNCTION_COS)
        return is_finite(x) ? bounds_between(-AMPLE, AMPLE) : unknown;
    if (function == FUNCTION_RELU)
        return bounds_between(fmax(x.low, 0), fmax(x.high, 0));
    if (function == FUNCTION_NOT)
        return bounds_between(1 - truth_of(x).high, 1 - truth_of(x).low);
    if (function == FUNCTION_AND || function == FUNCTION_OR) {
        function = function == FUNCTION_AND ? FUNCTION_MINIMUM : FUNCTION_MAXIMUM;
        x = truth_of(x);
        y = truth_of(y);
    }
    if (function == FUNCTION_ABS)
        return hull(bounds_between(fabs(x.low), fabs(x.high)),
                    holds_zero(x) ? bounds_between(0, 0)
                                  : bounds_between(fabs(x.low), fabs(x.low)));
    if (function == FUNCTION_EQUAL || function == FUNCTION_NOT_EQUAL) {
        bool may_be_equal = x.low <= y.high && y.low <= x.high,
             must_be_equal = x.high <= y.low && y.high <= x.low;
        return function == FUNCTION_EQUAL ? bounds_between(must_be_equal, may_be_equal)
                                          : bounds_between(!must_be_equal, !may_be_equal);
    }
    return hull(bounds_between(apply(function, x.low, y.low), apply(function, x.low, y.high)),
                bounds_between(apply(function, x.high, y.low), apply(function, x.high, y.high)));
}

// Beyond 1 / SLACK the device's own value may be infinite.
static double widen(double end, double direction)
{
    if (isinf(end) || (end == floor(end) && fabs(end) <= EXACT_IN_F32))
        return end;
    return direction * end > 1 / SLACK ? direction * INFINITY
                                       : end + direction * (fabs(end) * SLACK_SHARE + SLACK);
}

struct bounds bounds_in_type(enum value_type type, struct bounds bounds)
{
    double limit = type == TYPE_I32 ? INT32_MAX : EXACT_IN_F64;
    switch (type) {
    case TYPE_F32:
    case TYPE_F64:
        return bounds.is_known ? bounds_between(widen(bounds.low, -1), widen(bounds.high, 1))
                               : unknown;
    case TYPE_I32:
    case TYPE_I64:
    case TYPE_WHOLE:
    case TYPE_POSITION:
        return bounds.low > -limit && bounds.high < limit ? bounds : unknown;
    default:
        return unknown;
    }
}

static struct bounds bound_constant(const struct node *node)
{
    bool is_real = type_is_real(node->type);
    double value = is_real ? node->number.real : (double)node->number.whole;
    if (!is_real || fabs(value) <= 1 / SLACK)
        return bounds_in_type(node->type, bounds_between(value, value));
    // The type's greatest number is a common stand-in for infinity, and 0 times it is 0.
    value = node->type == TYPE_F32 ? (float)value : value;
    return bounds_between(value, value);
}

struct bounds bound_computed(const struct node *node, const struct bounds *bounds)
{
    if (node->kind != NODE_FUNCTION)
        return node->kind == NODE_CONSTANT ? bound_constant(node) : unknown;
    const int *arguments = node->arguments;
    if (node->function != FUNCTION_WHERE)
        return bounds_in_type(node->type,
                              bound_function(node->function, bounds[arguments[0]],
                                             bounds[arguments[node->argument_count - 1]]));
    int choice = bounds_choice(bounds[arguments[0]]);
    return choice ? bounds[arguments[choice]] : hull(bounds[arguments[1]], bounds[arguments[2]]);
}

double bounds_magnitude(struct bounds bounds)
{
    return bounds.is_known ? fmax(fabs(bounds.low), fabs(bounds.high)) : INFINITY;
}

struct bounds bound_sum(struct bounds term, double count)
{
    // Terms that overflow both ways would give NaN.
    double most = AMPLE * count * bounds_magnitude(term);
    return most <= 1 / SLACK ? bounds_between(-most, most) : unknown;
}
