#include "tests/support/reference.h"

#include <math.h>

static __int128 divide_down(enum function_id function, __int128 x, __int128 y)
{
    __int128 rest = (x % y + y) % y;
    return function == FUNCTION_REMAINDER ? rest : (x - rest) / y;
}

static uint64_t wrapping_power(uint64_t base, uint64_t exponent)
{
    uint64_t result = 1;
    for (int bit = 63; bit >= 0; bit--)
        result *= result * (exponent >> bit & 1 ? base : 1);
    return result;
}

static long double real_remainder(long double x, long double y)
{
    long double rest = fmodl(x, y);
    return rest == 0 ? copysignl(0, y) : (rest < 0) != (y < 0) ? rest + y : rest;
}

static long double real_quotient(long double x, long double y)
{
    long double rest = y == 0 ? 0 : fmodl(x, y);
    long double quotient = rintl((x - rest) / y) - (rest != 0 && (rest < 0) != (y < 0));
    return quotient == 0 ? copysignl(0, x / y) : quotient;
}

static long double rectified(long double x)
{
    return x < 0 ? 0 : x;
}

static long double sign_of(long double x)
{
    return x > 0 ? 1 : x < 0 ? -1 : x;
}

static long double reciprocal_root(long double x)
{
    return 1 / sqrtl(x);
}

static long double sigmoid(long double x)
{
    return 1 / (1 + expl(-x));
}

static long double (*const of_one_real[FUNCTION_COUNT])(long double) = {
    [FUNCTION_SQRT] = sqrtl,   [FUNCTION_EXP] = expl,        [FUNCTION_LOG] = logl,
    [FUNCTION_TANH] = tanhl,   [FUNCTION_SIN] = sinl,        [FUNCTION_COS] = cosl,
    [FUNCTION_FLOOR] = floorl, [FUNCTION_RELU] = rectified,  [FUNCTION_CEIL] = ceill,
    [FUNCTION_ROUND] = rintl,  [FUNCTION_SIGN] = sign_of,    [FUNCTION_RSQRT] = reciprocal_root,
    [FUNCTION_EXPM1] = expm1l, [FUNCTION_LOG1P] = log1pl,    [FUNCTION_LOG2] = log2l,
    [FUNCTION_LOG10] = log10l, [FUNCTION_SIGMOID] = sigmoid, [FUNCTION_ERF] = erfl,
    [FUNCTION_TAN] = tanl,     [FUNCTION_ASIN] = asinl,      [FUNCTION_ACOS] = acosl,
    [FUNCTION_ATAN] = atanl,   [FUNCTION_SINH] = sinhl,      [FUNCTION_COSH] = coshl,
};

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
    else if (function == FUNCTION_INTEGER_POWER)
        result = y < 0 && x != 1 && x != -1 ? 0 : wrapping_power((uint64_t)x, (uint64_t)y);
    else if (function == FUNCTION_FLOOR_DIVIDE || function == FUNCTION_REMAINDER)
        result = y == 0 ? 0 : (uint64_t)divide_down(function, x, y);
    else
        result = function == FUNCTION_NEGATE || x < 0 ? 0 - (uint64_t)x : (uint64_t)x;
    return type == TYPE_I32 ? (int32_t)result : (int64_t)result;
}

static element real_function(enum function_id function, long double x, long double y)
{
    if (of_one_real[function])
        return of_one_real[function](x);
    switch (function) {
    case FUNCTION_FLOOR_DIVIDE:
        return real_quotient(x, y);
    case FUNCTION_REMAINDER:
        return real_remainder(x, y);
    case FUNCTION_WHOLE_QUOTIENT:
        return y == 0 ? 0 : real_quotient(x, y);
    case FUNCTION_WHOLE_REMAINDER:
        return y == 0 ? 0 : real_remainder(x, y);
    case FUNCTION_ATAN2:
        return atan2l(x, y);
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
    case FUNCTION_SIN:
        return csinl(x);
    case FUNCTION_COS:
        return ccosl(x);
    case FUNCTION_TANH:
        return ctanhl(x);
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
                 function == FUNCTION_ABS || function == FUNCTION_INTEGER_POWER ||
                 function == FUNCTION_FLOOR_DIVIDE || function == FUNCTION_REMAINDER;
    if (wraps && (type == TYPE_I32 || type == TYPE_I64 || type == TYPE_WHOLE))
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
    case FUNCTION_AND:
        return x != 0 && y != 0;
    case FUNCTION_OR:
        return x != 0 || y != 0;
    case FUNCTION_NOT:
        return x == 0;
    case FUNCTION_TRUTH:
        return x != 0;
    case FUNCTION_ISNAN:
        return element_is_nan(x);
    case FUNCTION_NAN_TO_ZERO:
        return element_is_nan(x) ? 0 : x;
    case FUNCTION_ISFINITE:
        return isfinite(creall(x)) && isfinite(cimagl(x));
    case FUNCTION_ANGLE:
        return cargl(x);
    case FUNCTION_CLIP:
        x = real_function(FUNCTION_MAXIMUM, creall(x), creall(y));
        return real_function(FUNCTION_MINIMUM, creall(x), creall(arguments[2]));
    case FUNCTION_WHERE:
        return x != 0 ? y : arguments[2];
    default:
        return type_is_complex(type) ? complex_function(function, x, y)
                                     : real_function(function, creall(x), creall(y));
    }
}
