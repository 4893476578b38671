#include "tests/support/reference.h"

#include <math.h>

static element integer_function(enum function_id function, enum value_type type, int64_t x,
                                int64_t y)
{
    uint64_t result = 0;
    if (function == FUNCTION_ADD)
        result = (uint64_t)x + (uint64_t)y;
    else if (function == FUNCTION_SUBTRACT)
        result = (uint64_t)x - (uint64_t)y;
    else if (function == FUNCTION_MULTIPLY)
        result = (uint64_t)x * (uint64_t)y;
    else
        result = function == FUNCTION_NEGATE || x < 0 ? 0 - (uint64_t)x : (uint64_t)x;
    return type == TYPE_I32 ? (int32_t)result : (int64_t)result;
}

static element real_function(enum function_id function, long double x, long double y)
{
    switch (function) {
    case FUNCTION_MULTIPLY:
        return x * y;
    case FUNCTION_DIVIDE:
        return x / y;
    case FUNCTION_POWER:
        return powl(x, y);
    case FUNCTION_LESS:
        return x < y;
    case FUNCTION_LESS_EQUAL:
        return x <= y;
    case FUNCTION_GREATER:
        return x > y;
    case FUNCTION_GREATER_EQUAL:
        return x >= y;
    case FUNCTION_SQRT:
        return sqrtl(x);
    case FUNCTION_EXP:
        return expl(x);
    case FUNCTION_LOG:
        return logl(x);
    case FUNCTION_TANH:
        return tanhl(x);
    case FUNCTION_SIN:
        return sinl(x);
    case FUNCTION_COS:
        return cosl(x);
    case FUNCTION_FLOOR:
        return floorl(x);
    case FUNCTION_MINIMUM:
        return isnan(y) || y < x ? y : x;
    case FUNCTION_MAXIMUM:
        return isnan(y) || y > x ? y : x;
    case FUNCTION_NAN_MINIMUM:
        return fminl(x, y);
    case FUNCTION_NAN_MAXIMUM:
        return fmaxl(x, y);
    default:
        cr_assert_fail("the reference lacks the function '%s'", functions[function].glsl);
        return 0;
    }
}

// C makes an infinity of some products and quotients that are NaN by their formulas. Like NumPy we
// keep to the formulas, which for a quotient is Smith's.
static element complex_quotient(element x, element y)
{
    long double a = creall(x), b = cimagl(x), c = creall(y), d = cimagl(y);
    if (y == 0)
        return __builtin_complex(a / fabsl(c), b / fabsl(d));
    if (isfinite(a + b + c + d))
        return x / y;
    if (fabsl(c) >= fabsl(d))
        return __builtin_complex(a + b * (d / c), b - a * (d / c)) / (c + d * (d / c));
    return __builtin_complex(a * (c / d) + b, b * (c / d) - a) / (c * (c / d) + d);
}

static element complex_function(enum function_id function, element x, element y)
{
    switch (function) {
    case FUNCTION_MULTIPLY:
        return __builtin_complex(creall(x) * creall(y) - cimagl(x) * cimagl(y),
                                 creall(x) * cimagl(y) + cimagl(x) * creall(y));
    case FUNCTION_DIVIDE:
        return complex_quotient(x, y);
    case FUNCTION_SQRT:
        return csqrtl(x);
    case FUNCTION_EXP:
        return cexpl(x);
    case FUNCTION_LOG:
        return clogl(x);
    default:
        cr_assert_fail("the reference lacks the complex function '%s'", functions[function].glsl);
        return 0;
    }
}

element reference_function(enum function_id function, enum value_type type,
                           const element arguments[])
{
    element x = arguments[0], y = arguments[1];
    bool wraps = function == FUNCTION_ADD || function == FUNCTION_SUBTRACT ||
                 function == FUNCTION_MULTIPLY || function == FUNCTION_NEGATE ||
                 function == FUNCTION_ABS;
    if (wraps && (type == TYPE_I32 || type == TYPE_I64))
        return integer_function(function, type, (int64_t)creall(x), (int64_t)creall(y));
    switch (function) {
    case FUNCTION_ADD:
        return x + y;
    case FUNCTION_SUBTRACT:
        return x - y;
    case FUNCTION_NEGATE:
        return -x;
    case FUNCTION_EQUAL:
        return x == y;
    case FUNCTION_NOT_EQUAL:
        return x != y;
    case FUNCTION_ABS:
        return cabsl(x);
    case FUNCTION_CONJ:
        return type_is_complex(type) ? conjl(x) : x;
    case FUNCTION_CAST: // of an exact whole number, which is rounded where it meets anything else
        return type == TYPE_WHOLE ? x : element_rounded((vke_dtype)type, x);
    case FUNCTION_REAL:
        return creall(x);
    case FUNCTION_IMAG:
        return cimagl(x);
    case FUNCTION_WHERE:
        return x != 0 ? y : arguments[2];
    default:
        return type_is_complex(type) ? complex_function(function, x, y)
                                     : real_function(function, creall(x), creall(y));
    }
}
