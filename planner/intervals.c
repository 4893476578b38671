#include "planner/intervals.h"

#include <math.h>

// Whole numbers up to these are exact in every real type, and here.
#define EXACT_IN_F32 0x1p24
#define EXACT_IN_F64 0x1p53
// Far more than any device's rounding of one function, and than what it may flush to zero.
#define SLACK_SHARE 0x1p-18
#define SLACK 1e-30
// For the rounding of a long sum.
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
    return bounds.is_known
               ? bounds_between(!holds_zero(bounds), bounds.low != 0 || bounds.high != 0)
               : bounds_between(0, 1);
}

static bool is_finite(struct bounds bounds)
{
    return isfinite(bounds.low) && isfinite(bounds.high);
}

static struct bounds bound_abs(struct bounds x)
{
    return bounds_between(holds_zero(x) ? 0 : fmin(fabs(x.low), fabs(x.high)), bounds_magnitude(x));
}

// For a function that a device does not round correctly, even where its value is whole.
static struct bounds loosened(struct bounds x)
{
    x.low *= 1 - copysign(SLACK_SHARE, x.low);
    x.high *= 1 + copysign(SLACK_SHARE, x.high);
    return x;
}

// These two are for the functions that are monotonic in each argument. Any other gives NaN.
static double apply_exact(enum function_id function, double x, double y)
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
    case FUNCTION_NAN_TO_ZERO:
        return x;
    case FUNCTION_FLOOR:
        return floor(x);
    case FUNCTION_CEIL:
        return ceil(x);
    case FUNCTION_ROUND:
        return rint(x);
    case FUNCTION_SIGN:
        return (x > 0) - (x < 0);
    case FUNCTION_RELU:
        return fmax(x, 0);
    case FUNCTION_SQRT:
        return sqrt(x);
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

static double apply_inexact(enum function_id function, double x, double y)
{
    static double (*const of_one[FUNCTION_COUNT])(double) = {
        [FUNCTION_EXP] = exp,     [FUNCTION_EXPM1] = expm1, [FUNCTION_LOG] = log,
        [FUNCTION_LOG1P] = log1p, [FUNCTION_LOG2] = log2,   [FUNCTION_LOG10] = log10,
        [FUNCTION_TANH] = tanh,   [FUNCTION_SINH] = sinh,   [FUNCTION_ERF] = erf,
        [FUNCTION_ATAN] = atan,   [FUNCTION_ASIN] = asin,   [FUNCTION_ACOS] = acos};
    switch (function) {
    case FUNCTION_SIGMOID:
        return 1 / (1 + exp(-x));
    // Of -0 these may be -inf.
    case FUNCTION_RSQRT:
        return x > 0 ? 1 / sqrt(x) : NAN;
    case FUNCTION_POWER:
        return x > 0 || (x == 0 && y > 0) ? pow(x, y) : NAN;
    default:
        return of_one[function] ? of_one[function](x) : NAN;
    }
}

static struct bounds bound_corners(double (*apply)(enum function_id, double, double),
                                   enum function_id function, struct bounds x, struct bounds y)
{
    return hull(bounds_between(apply(function, x.low, y.low), apply(function, x.low, y.high)),
                bounds_between(apply(function, x.high, y.low), apply(function, x.high, y.high)));
}

static struct bounds bound_monotonic(enum function_id function, struct bounds x, struct bounds y)
{
    struct bounds exact = bound_corners(apply_exact, function, x, y);
    return exact.is_known ? exact : loosened(bound_corners(apply_inexact, function, x, y));
}

static struct bounds bound_function(enum function_id function, struct bounds x, struct bounds y)
{
    if (function == FUNCTION_ISNAN || function == FUNCTION_ISFINITE)
        return bounds_between(0, 1);
    if (function == FUNCTION_AND || function == FUNCTION_OR)
        return bound_monotonic(function == FUNCTION_AND ? FUNCTION_MINIMUM : FUNCTION_MAXIMUM,
                               truth_of(x), truth_of(y));
    bool may_be_zero_times_infinity =
        (holds_zero(x) && !is_finite(y)) || (holds_zero(y) && !is_finite(x));
    if (!x.is_known || !y.is_known || (function == FUNCTION_DIVIDE && holds_zero(y)) ||
        (function == FUNCTION_MULTIPLY && may_be_zero_times_infinity))
        return function_gives_truth(function) ? bounds_between(0, 1) : unknown;
    bool may_be_equal = x.low <= y.high && y.low <= x.high,
         must_be_equal = x.high <= y.low && y.high <= x.low;
    switch (function) {
    case FUNCTION_SIN:
    case FUNCTION_COS:
        return is_finite(x) ? loosened(bounds_between(-1, 1)) : unknown;
    case FUNCTION_ATAN2:
        return loosened(bounds_between(-M_PI, M_PI));
    case FUNCTION_COSH:
        return loosened(bounds_between(1, cosh(bounds_magnitude(x))));
    case FUNCTION_ABS:
        return bound_abs(x);
    case FUNCTION_NOT:
        return bounds_between(1 - truth_of(x).high, 1 - truth_of(x).low);
    case FUNCTION_EQUAL:
        return bounds_between(must_be_equal, may_be_equal);
    case FUNCTION_NOT_EQUAL:
        return bounds_between(!must_be_equal, !may_be_equal);
    default:
        return bound_monotonic(function, x, y);
    }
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

struct bounds bound_whole_power(struct bounds base, int64_t exponent)
{
    if (!base.is_known || (exponent < 0 && holds_zero(base)))
        return unknown;
    base = exponent % 2 == 0 ? bound_abs(base) : base;
    double times = (double)exponent;
    struct bounds exact = bounds_between(pow(base.low, times), pow(base.high, times));
    return exponent == 2 ? exact : loosened(exact);
}

// `//` or `%` of integers, which are exact here. A remainder rises with its dividend until the
// quotient steps.
static struct bounds bound_division(enum function_id function, struct bounds x, struct bounds y)
{
    if (!y.is_known || y.low <= 0)
        return unknown;
    struct bounds quotient = x.is_known ? bound_monotonic(FUNCTION_DIVIDE, x, y) : unknown;
    quotient.low = floor(quotient.low);
    quotient.high = floor(quotient.high);
    if (function == FUNCTION_FLOOR_DIVIDE)
        return quotient;
    return bounds_are_one_value(quotient) && bounds_are_one_value(y)
               ? bounds_between(fma(-quotient.low, y.low, x.low), fma(-quotient.low, y.low, x.high))
               : bounds_between(0, y.high - 1);
}

struct bounds bound_computed(const struct node *node, const struct bounds *bounds)
{
    if (node->kind != NODE_FUNCTION)
        return node->kind == NODE_CONSTANT ? bound_constant(node) : unknown;
    const int *arguments = node->arguments;
    struct bounds x = bounds[arguments[0]], last = bounds[arguments[node->argument_count - 1]];
    if (node->function == FUNCTION_WHERE)
        return bounds_choice(x) ? bounds[arguments[bounds_choice(x)]]
                                : hull(bounds[arguments[1]], last);
    if (node->function == FUNCTION_CLIP)
        return bound_function(FUNCTION_MINIMUM,
                              bound_function(FUNCTION_MAXIMUM, x, bounds[arguments[1]]), last);
    if ((node->function == FUNCTION_FLOOR_DIVIDE || node->function == FUNCTION_REMAINDER) &&
        !type_is_real(node->type))
        return bounds_in_type(node->type, bound_division(node->function, x, last));
    bool is_square = node->function == FUNCTION_MULTIPLY && arguments[0] == arguments[1];
    return bounds_in_type(node->type, is_square ? bound_whole_power(x, 2)
                                                : bound_function(node->function, x, last));
}

double bounds_magnitude(struct bounds bounds)
{
    return bounds.is_known ? fmax(fabs(bounds.low), fabs(bounds.high)) : INFINITY;
}

struct bounds bound_fold(enum reduction_id reduction, struct bounds term, double count)
{
    if (reduction == REDUCTION_MAX || reduction == REDUCTION_MIN)
        return count > 0 ? term : unknown;
    // Terms that overflow both ways would give NaN.
    double most = AMPLE * count;
    if (!(most * bounds_magnitude(term) <= 1 / SLACK))
        return unknown;
    if (reduction == REDUCTION_NORM)
        return bounds_between(0, most * bounds_magnitude(term));
    // A mean is a sum until its finish divides it.
    bool adds = reduction == REDUCTION_SUM || (reduction == REDUCTION_MEAN && count > 0);
    return adds ? bounds_between(most * fmin(term.low, 0), most * fmax(term.high, 0)) : unknown;
}
