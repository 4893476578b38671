// Where a function has no derivative, these give what PyTorch does.
#include "planner/gradient/derivatives.h"

#include <math.h>

// clang-format off
#define NUMBER(value)   (&(const struct expression){EXPRESSION_NUMBER, {.number = (value)}})
#define GIVEN(name)     (&(const struct expression){EXPRESSION_GIVEN, {.given = (name)}})
#define CALL(id, ...)   (&(const struct expression){EXPRESSION_CALL, {.function = (id)}, __VA_ARGS__})
#define FOLD(id, body)  (&(const struct expression){EXPRESSION_FOLD, {.reduction = (id)}, body})
#define BACK(id, body)  (&(const struct expression){EXPRESSION_BACK, {.reduction = (id)}, body})

#define X      GIVEN(GIVEN_X)
#define Y      GIVEN(GIVEN_Y)
#define Z      GIVEN(GIVEN_Z)
#define R      GIVEN(GIVEN_RESULT)
#define G      GIVEN(GIVEN_COTANGENT)
#define STATE  GIVEN(GIVEN_STATE)
#define SIZE   GIVEN(GIVEN_SIZE)
#define ZERO   NUMBER(0)
#define ONE    NUMBER(1)

#define PLUS(x, y)         CALL(FUNCTION_ADD, x, y)
#define MINUS(x, y)        CALL(FUNCTION_SUBTRACT, x, y)
#define TIMES(x, y)        CALL(FUNCTION_MULTIPLY, x, y)
#define OVER(x, y)         CALL(FUNCTION_DIVIDE, x, y)
#define NEGATED(x)         CALL(FUNCTION_NEGATE, x)
#define LESS(x, y)         CALL(FUNCTION_LESS, x, y)
#define AT_MOST(x, y)      CALL(FUNCTION_LESS_EQUAL, x, y)
#define EQUAL(x, y)        CALL(FUNCTION_EQUAL, x, y)
#define WHERE(test, x, y)  CALL(FUNCTION_WHERE, test, x, y)
#define EXP(x)             CALL(FUNCTION_EXP, x)
#define SUM(x)             FOLD(REDUCTION_SUM, x)

#define FLAT     {.is_flat = true}
#define LOWERED  {.is_lowered = true}

#define UNLESS_LESS(x, y)  WHERE(LESS(x, y), ZERO, WHERE(EQUAL(x, y), TIMES(G, NUMBER(0.5)), G))
#define ARCSINE_SLOPE      CALL(FUNCTION_RSQRT, TIMES(MINUS(ONE, X), PLUS(ONE, X)))
// x / (x² + y²), by way of the modulus, as the squares may overflow or vanish.
#define MODULUS            CALL(FUNCTION_ABS, CALL(FUNCTION_PAIR, X, Y))
#define OVER_SQUARES(x)    WHERE(MODULUS, OVER(OVER(x, MODULUS), MODULUS), ZERO)
#define DIRECTION          WHERE(R, OVER(CALL(FUNCTION_CONJ, X), R), ZERO)
#define TIMES_MINUS_I(x)   CALL(FUNCTION_PAIR, ZERO, NEGATED(x))

const struct derivative function_derivatives[FUNCTION_COUNT] = {
    [FUNCTION_ADD]           = {{G, G}, .only_routes = true},
    [FUNCTION_SUBTRACT]      = {{G, NEGATED(G)}, .only_routes = true},
    [FUNCTION_MULTIPLY]      = {{TIMES(G, Y), TIMES(G, X)}},
    [FUNCTION_DIVIDE]        = {{OVER(G, Y), TIMES(G, NEGATED(OVER(R, Y)))}},
    [FUNCTION_NEGATE]        = {{NEGATED(G)}, .only_routes = true},
    [FUNCTION_POWER]         = {{TIMES(G, WHERE(Y, TIMES(Y, CALL(FUNCTION_POWER, X, MINUS(Y, ONE))), ZERO)),
                                 TIMES(G, WHERE(TIMES(EQUAL(X, ZERO), AT_MOST(ZERO, Y)), ZERO, TIMES(R, CALL(FUNCTION_LOG, X))))}},
    [FUNCTION_EQUAL]         = FLAT,
    [FUNCTION_NOT_EQUAL]     = FLAT,
    [FUNCTION_LESS]          = FLAT,
    [FUNCTION_LESS_EQUAL]    = FLAT,
    [FUNCTION_GREATER]       = FLAT,
    [FUNCTION_GREATER_EQUAL] = FLAT,
    [FUNCTION_ABS]           = {{TIMES(G, CALL(FUNCTION_SIGN, X))}, TIMES(G, DIRECTION)},
    [FUNCTION_SQRT]          = {{OVER(G, PLUS(R, R))}},
    [FUNCTION_EXP]           = {{TIMES(G, R)}},
    [FUNCTION_LOG]           = {{OVER(G, X)}},
    [FUNCTION_TANH]          = {{TIMES(G, MINUS(ONE, TIMES(R, R)))}},
    [FUNCTION_SIN]           = {{TIMES(G, CALL(FUNCTION_COS, X))}},
    [FUNCTION_COS]           = {{TIMES(G, NEGATED(CALL(FUNCTION_SIN, X)))}},
    [FUNCTION_FLOOR]         = FLAT,
    [FUNCTION_CONJ]          = {{CALL(FUNCTION_CONJ, G)}, .only_routes = true},
    [FUNCTION_REAL]          = {{G}, .only_routes = true},
    [FUNCTION_IMAG]          = {{0}, TIMES_MINUS_I(G), .only_routes = true},
    [FUNCTION_MINIMUM]       = {{UNLESS_LESS(Y, X), UNLESS_LESS(X, Y)}, .only_routes = true},
    [FUNCTION_MAXIMUM]       = {{UNLESS_LESS(X, Y), UNLESS_LESS(Y, X)}, .only_routes = true},
    [FUNCTION_WHERE]         = {{0, WHERE(X, G, ZERO), WHERE(X, ZERO, G)}, .masks = true, .only_routes = true},
    [FUNCTION_FLOOR_DIVIDE]  = FLAT,
    [FUNCTION_REMAINDER]     = {{G, TIMES(G, NEGATED(CALL(FUNCTION_FLOOR_DIVIDE, X, Y)))}},
    [FUNCTION_INTEGER_POWER] = FLAT,
    [FUNCTION_AND]           = FLAT,
    [FUNCTION_OR]            = FLAT,
    [FUNCTION_NOT]           = FLAT,
    [FUNCTION_RELU]          = {{WHERE(AT_MOST(X, ZERO), ZERO, G)}, .only_routes = true},
    [FUNCTION_CLIP]          = {{WHERE(TIMES(AT_MOST(Y, X), AT_MOST(X, Z)), G, ZERO),
                                 WHERE(TIMES(LESS(X, Y), AT_MOST(Y, Z)), G, ZERO),
                                 WHERE(PLUS(LESS(Z, X), LESS(Z, Y)), G, ZERO)}, .only_routes = true},
    [FUNCTION_CEIL]          = FLAT,
    [FUNCTION_ROUND]         = FLAT,
    [FUNCTION_SIGN]          = FLAT,
    [FUNCTION_ISNAN]         = FLAT,
    [FUNCTION_ISFINITE]      = FLAT,
    [FUNCTION_RSQRT]         = {{TIMES(G, TIMES(NUMBER(-0.5), OVER(R, X)))}},
    [FUNCTION_EXPM1]         = {{TIMES(G, EXP(X))}},
    [FUNCTION_LOG1P]         = {{OVER(G, PLUS(X, ONE))}},
    [FUNCTION_LOG2]          = {{OVER(TIMES(G, NUMBER(M_LOG2E)), X)}},
    [FUNCTION_LOG10]         = {{OVER(TIMES(G, NUMBER(M_LOG10E)), X)}},
    [FUNCTION_SIGMOID]       = {{TIMES(G, TIMES(R, MINUS(ONE, R)))}},
    [FUNCTION_ERF]           = {{TIMES(G, TIMES(NUMBER(M_2_SQRTPI), EXP(NEGATED(TIMES(X, X)))))}},
    [FUNCTION_TAN]           = {{TIMES(G, PLUS(ONE, TIMES(R, R)))}},
    [FUNCTION_ASIN]          = {{TIMES(G, ARCSINE_SLOPE)}},
    [FUNCTION_ACOS]          = {{TIMES(G, NEGATED(ARCSINE_SLOPE))}},
    [FUNCTION_ATAN]          = {{OVER(G, PLUS(ONE, TIMES(X, X)))}},
    [FUNCTION_ATAN2]         = {{TIMES(G, OVER_SQUARES(Y)), TIMES(G, NEGATED(OVER_SQUARES(X)))}},
    [FUNCTION_ANGLE]         = {{0}, WHERE(X, OVER(TIMES_MINUS_I(G), X), ZERO)},
    [FUNCTION_SINH]          = {{TIMES(G, CALL(FUNCTION_COSH, X))}},
    [FUNCTION_COSH]          = {{TIMES(G, CALL(FUNCTION_SINH, X))}},
    [FUNCTION_UNIFORM]       = FLAT,
    [FUNCTION_NORMAL]        = FLAT,
    [FUNCTION_CAST]          = {{G}, .only_routes = true},
    // A logsumexp in two parts has the same cotangent in both, and its excess stands for the whole.
    [FUNCTION_PEAK]          = FLAT,
    [FUNCTION_PAIR]          = {{CALL(FUNCTION_REAL, G), NEGATED(CALL(FUNCTION_IMAG, G))}, .only_routes = true},
    [FUNCTION_TRUTH]         = FLAT,
    [FUNCTION_NAN_TO_ZERO]   = {{WHERE(CALL(FUNCTION_ISNAN, X), ZERO, G)}, .masks = true, .only_routes = true},
};

// The product of the other elements. Zeros are counted, and left out of it.
#define IS_ZERO         WHERE(X, ZERO, ONE)
#define ZERO_TO_ONE     WHERE(X, X, ONE)
#define OTHERS_PRODUCT  WHERE(MINUS(SUM(IS_ZERO), IS_ZERO), ZERO, OVER(FOLD(REDUCTION_PROD, ZERO_TO_ONE), ZERO_TO_ONE))
#define AMONG_EQUALS    {{WHERE(EQUAL(X, R), OVER(G, SUM(EQUAL(X, R))), ZERO)}, .masks = true, .only_routes = true}
#define CENTRED         MINUS(X, CALL(FUNCTION_MEAN_OF, STATE))
#define TIES            CALL(FUNCTION_IMAG, STATE)

// A fold that has a name is computed once. All that a scan multiplies is guarded, so that an element
// whose later places have no cotangent gets 0.
#define WEIGHTED(x)  TIMES(G, WHERE(G, x, ZERO))
static const struct expression zeros_so_far = {EXPRESSION_FOLD, {.reduction = REDUCTION_CUMSUM}, IS_ZERO};
static const struct expression later_products = {EXPRESSION_BACK, {.reduction = REDUCTION_CUMSUM}, WEIGHTED(R)};
#define BEFORE_ZEROS   WHERE(&zeros_so_far, ZERO, WHERE(&later_products, OVER(&later_products, X), ZERO))
#define IS_FIRST_ZERO  WHERE(X, ZERO, EQUAL(&zeros_so_far, ONE))
#define AT_FIRST_ZERO  BACK(REDUCTION_CUMSUM, WEIGHTED(FOLD(REDUCTION_CUMPROD, WHERE(IS_FIRST_ZERO, ONE, X))))
// The sum of G × exp(X - R) over later places, in logarithms, and so for each sign of G apart.
#define LOG_WEIGHT(g)  WHERE(AT_MOST(g, ZERO), NUMBER(-INFINITY), MINUS(CALL(FUNCTION_LOG, g), R))
static const struct expression later_gains = {EXPRESSION_BACK, {.reduction = REDUCTION_LOGCUMSUMEXP}, LOG_WEIGHT(G)};
static const struct expression later_losses = {EXPRESSION_BACK, {.reduction = REDUCTION_LOGCUMSUMEXP}, LOG_WEIGHT(NEGATED(G))};
#define SHARE_OF(later)  WHERE(EQUAL(later, NUMBER(-INFINITY)), ZERO, EXP(PLUS(X, later)))
#define MOVES            {{G}, .only_routes = true, .moves = true}

const struct derivative reduction_derivatives[FOLD_COUNT] = {
    [REDUCTION_SUM]        = {{G}, .only_routes = true},
    [REDUCTION_PROD]       = {{TIMES(G, OTHERS_PRODUCT)}},
    [REDUCTION_MEAN]       = LOWERED,
    [REDUCTION_MAX]        = LOWERED,
    [REDUCTION_MIN]        = LOWERED,
    [REDUCTION_NANMAX]     = AMONG_EQUALS,
    [REDUCTION_NANMIN]     = AMONG_EQUALS,
    [REDUCTION_LOGSUMEXP]  = {{TIMES(G, CALL(FUNCTION_SCALED_SHARE, STATE, X))}},
    [REDUCTION_SOFTMAX]    = {{TIMES(R, MINUS(G, SUM(TIMES(G, R))))}},
    [REDUCTION_LOGSOFTMAX] = {{MINUS(G, TIMES(EXP(R), SUM(G)))}},
    [REDUCTION_NANSUM]     = {{G}, .only_routes = true},
    [REDUCTION_NANMEAN]    = LOWERED,
    [REDUCTION_ANY]        = FLAT,
    [REDUCTION_ALL]        = FLAT,
    [REDUCTION_NORM]       = {{TIMES(G, DIRECTION)}},
    [REDUCTION_VAR]        = {{TIMES(OVER(PLUS(G, G), SIZE), CENTRED)}},
    [REDUCTION_STD]        = {{WHERE(R, TIMES(OVER(G, SIZE), OVER(CENTRED, R)), ZERO)}},
    [REDUCTION_CUMSUM]     = {{BACK(REDUCTION_CUMSUM, G)}, .only_routes = true},
    [REDUCTION_CUMPROD]    = {{WHERE(IS_FIRST_ZERO, AT_FIRST_ZERO, BEFORE_ZEROS)}, .only_routes = true},
    [REDUCTION_CUMMAX]     = MOVES,
    [REDUCTION_CUMMIN]     = MOVES,
    [REDUCTION_LOGCUMSUMEXP] = {{MINUS(SHARE_OF(&later_gains), SHARE_OF(&later_losses))}, .only_routes = true},
    [REDUCTION_SORT]       = MOVES,
    [REDUCTION_TOPK]       = MOVES,
    // GIVEN_Y is how many ties the element itself stands for.
    [REDUCTION_TIES]       = {{WHERE(LESS(X, R), ZERO, TIMES(G, OVER(Y, TIES)))}},
    [REDUCTION_LOG_TIES]   = {{WHERE(LESS(X, R), ZERO, TIMES(G, EXP(MINUS(Y, TIES))))}},
};

const struct derivative square_derivative = {{TIMES(G, PLUS(X, X))}};
const struct derivative whole_power_derivative = {{TIMES(G, TIMES(Y, Z))}};
const struct derivative weighing_softmax_derivative = {{TIMES(R, MINUS(G, Y))}};
// What cannot happen has a logarithm of -inf and a cotangent of 0, and passes on nothing.
const struct derivative partial_logsumexp_derivative = {{WHERE(G, TIMES(G, EXP(MINUS(X, R))), ZERO)}, .only_routes = true};

#define FINITE(x)  WHERE(CALL(FUNCTION_ISFINITE, x), x, ZERO)
#define TAINT(x)   SUM(TIMES(x, ZERO))
const struct expression *const finite_factors[2] = {FINITE(X), FINITE(Y)};
const struct expression *const tainted_cotangent = WHERE(G, PLUS(PLUS(G, TAINT(X)), TAINT(Y)), ZERO);
const struct derivative finite_product_derivative = {{TIMES(G, Y), TIMES(G, X)}, .only_routes = true};
// clang-format on
