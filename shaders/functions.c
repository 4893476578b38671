#include "shaders/functions.h"

#include <math.h>

#define ANY (KIND_REAL | KIND_INTEGER | KIND_COMPLEX)
#define ORDERED (KIND_REAL | KIND_INTEGER)
#define FLOATING (KIND_REAL | KIND_COMPLEX)

// clang-format off
const struct function functions[FUNCTION_COUNT] = {
    [FUNCTION_NONE]          = {"",        NOTATION_NONE,     0, 0,         ""},
    [FUNCTION_ADD]           = {"+",       NOTATION_OPERATOR, 2, ANY,       "add",            1},
    [FUNCTION_SUBTRACT]      = {"-",       NOTATION_OPERATOR, 2, ANY,       "subtract",       1},
    [FUNCTION_MULTIPLY]      = {"*",       NOTATION_OPERATOR, 2, ANY,       "multiply",       1},
    [FUNCTION_DIVIDE]        = {"/",       NOTATION_OPERATOR, 2, FLOATING,  "divide",         6, USES_DIVISION, .correcting_weight = 44},
    [FUNCTION_NEGATE]        = {"-",       NOTATION_OPERATOR, 1, ANY,       "negate",         1},
    [FUNCTION_POWER]         = {"^",       NOTATION_OPERATOR, 2, KIND_REAL, "power",          170, USES_ELEMENTARY, .correcting_weight = 14},
    [FUNCTION_EQUAL]         = {"==",      NOTATION_OPERATOR, 2, ANY,       "is_equal",       2},
    [FUNCTION_NOT_EQUAL]     = {"!=",      NOTATION_OPERATOR, 2, ANY,       "is_unequal",     2},
    [FUNCTION_LESS]          = {"<",       NOTATION_OPERATOR, 2, ORDERED,   "is_less",        2},
    [FUNCTION_LESS_EQUAL]    = {"<=",      NOTATION_OPERATOR, 2, ORDERED,   "is_at_most",     2},
    [FUNCTION_GREATER]       = {">",       NOTATION_OPERATOR, 2, ORDERED,   "is_greater",     2},
    [FUNCTION_GREATER_EQUAL] = {">=",      NOTATION_OPERATOR, 2, ORDERED,   "is_at_least",    2},
    [FUNCTION_ABS]           = {"abs",     NOTATION_CALL,     1, ANY,       "magnitude",      2, .makes_real = true},
    [FUNCTION_SQRT]          = {"sqrt",    NOTATION_CALL,     1, FLOATING,  "square_root",    20, USES_ELEMENTARY, .correcting_weight = 22},
    [FUNCTION_EXP]           = {"exp",     NOTATION_CALL,     1, FLOATING,  "exponential",    24, USES_ELEMENTARY},
    [FUNCTION_LOG]           = {"log",     NOTATION_CALL,     1, FLOATING,  "logarithm",      42, USES_ELEMENTARY, .correcting_weight = 14},
    [FUNCTION_TANH]          = {"tanh",    NOTATION_CALL,     1, KIND_REAL, "hyperbolic_tangent", 40, USES_ELEMENTARY, .correcting_weight = 14},
    [FUNCTION_SIN]           = {"sin",     NOTATION_CALL,     1, KIND_REAL, "sine",           130, USES_ELEMENTARY},
    [FUNCTION_COS]           = {"cos",     NOTATION_CALL,     1, KIND_REAL, "cosine",         130, USES_ELEMENTARY},
    [FUNCTION_FLOOR]         = {"floor",   NOTATION_CALL,     1, ORDERED,   "round_down",     1},
    [FUNCTION_CONJ]          = {"conj",    NOTATION_CALL,     1, ANY,       "conjugate",      1},
    [FUNCTION_REAL]          = {"real",    NOTATION_CALL,     1, ANY,       "real_part",      0, .makes_real = true},
    [FUNCTION_IMAG]          = {"imag",    NOTATION_CALL,     1, ANY,       "imaginary_part", 0, .makes_real = true},
    [FUNCTION_MINIMUM]       = {"minimum", NOTATION_CALL,     2, ORDERED,   "minimum",        3},
    [FUNCTION_MAXIMUM]       = {"maximum", NOTATION_CALL,     2, ORDERED,   "maximum",        3},
    [FUNCTION_WHERE]         = {"where",   NOTATION_CALL,     3, ANY,       "where",          2},
    [FUNCTION_UNIFORM]       = {"uniform", NOTATION_SEEDED,   2, KIND_REAL, "uniform",        90, USES_RANDOM, .is_named_by_result = true},
    [FUNCTION_NORMAL]        = {"normal",  NOTATION_SEEDED,   2, KIND_REAL, "normal",         170, USES_RANDOM | USES_ELEMENTARY, .is_named_by_result = true, .correcting_weight = 36},
    [FUNCTION_CAST]          = {"",        NOTATION_NONE,     1, ANY,       "to",             2, USES_CASTS, .is_named_by_result = true},
    [FUNCTION_NAN_MINIMUM]   = {"",        NOTATION_NONE,     2, ORDERED,   "nan_minimum",    2},
    [FUNCTION_NAN_MAXIMUM]   = {"",        NOTATION_NONE,     2, ORDERED,   "nan_maximum",    2},
    [FUNCTION_RANK]          = {"",        NOTATION_NONE,     2, ORDERED,   "rank",           0},
    [FUNCTION_FIRST_MINIMUM] = {"",        NOTATION_NONE,     2, ORDERED,   "first_minimum",  10},
    [FUNCTION_FIRST_MAXIMUM] = {"",        NOTATION_NONE,     2, ORDERED,   "first_maximum",  10},
    [FUNCTION_POSITION_OF]   = {"",        NOTATION_NONE,     1, ORDERED,   "position_of",    0},
    [FUNCTION_SCALE]         = {"",        NOTATION_NONE,     1, KIND_REAL, "scaled_exponential", 0},
    [FUNCTION_SCALED_LOG]    = {"",        NOTATION_NONE,     1, KIND_REAL, "logarithm",      44, .correcting_weight = 14},
    [FUNCTION_SCALED_SHARE]  = {"",        NOTATION_NONE,     2, KIND_REAL, "share_of",       32, .correcting_weight = 14},
    [FUNCTION_SCALED_PARTS]  = {"",        NOTATION_NONE,     1, KIND_REAL, "logarithm_in_parts", 43, .correcting_weight = 14},
    [FUNCTION_PEAK]          = {"peak",    NOTATION_NONE,     1, KIND_REAL, "peak_of",        0},
    [FUNCTION_EXCESS]        = {"excess",  NOTATION_NONE,     1, KIND_REAL, "excess_of",      0},
    [FUNCTION_PAIR]          = {"pair",    NOTATION_NONE,     2, KIND_REAL, "pair_of",        0},
};

const struct reduction reductions[REDUCTION_COUNT] = {
    [REDUCTION_SUM]       = {"sum",       ANY,       FORM_PLAIN,      FUNCTION_ADD,           "set_zero",    0,
                             .distributes_over = FUNCTION_MULTIPLY},
    [REDUCTION_PROD]      = {"prod",      ANY,       FORM_PLAIN,      FUNCTION_MULTIPLY,      "set_one",     1},
    [REDUCTION_MEAN]      = {"mean",      FLOATING,  FORM_AVERAGED,   FUNCTION_ADD,           "set_zero",    NAN,
                             .leave = FUNCTION_DIVIDE, .distributes_over = FUNCTION_MULTIPLY},
    [REDUCTION_MAX]       = {"max",       ORDERED,   FORM_PLAIN,      FUNCTION_MAXIMUM,       "set_lowest",  -INFINITY,
                             .distributes_over = FUNCTION_ADD},
    [REDUCTION_MIN]       = {"min",       ORDERED,   FORM_PLAIN,      FUNCTION_MINIMUM,       "set_highest", INFINITY,
                             .distributes_over = FUNCTION_ADD},
    [REDUCTION_NANMAX]    = {"nanmax",    ORDERED,   FORM_PLAIN,      FUNCTION_NAN_MAXIMUM,   "set_lowest",  -INFINITY,
                             .changes_lone_element = true},
    [REDUCTION_NANMIN]    = {"nanmin",    ORDERED,   FORM_PLAIN,      FUNCTION_NAN_MINIMUM,   "set_highest", INFINITY,
                             .changes_lone_element = true},
    [REDUCTION_ARGMAX]    = {"argmax",    ORDERED,   FORM_RANKED,     FUNCTION_FIRST_MAXIMUM, "set_lowest",  0,
                             FUNCTION_RANK, FUNCTION_POSITION_OF, .changes_lone_element = true},
    [REDUCTION_ARGMIN]    = {"argmin",    ORDERED,   FORM_RANKED,     FUNCTION_FIRST_MINIMUM, "set_highest", 0,
                             FUNCTION_RANK, FUNCTION_POSITION_OF, .changes_lone_element = true},
    [REDUCTION_LOGSUMEXP] = {"logsumexp", KIND_REAL, FORM_SCALED,     FUNCTION_ADD,           "set_zero",    -INFINITY,
                             FUNCTION_SCALE, FUNCTION_SCALED_LOG, .distributes_over = FUNCTION_ADD},
    [REDUCTION_SOFTMAX]   = {"softmax",   KIND_REAL, FORM_NORMALISED, FUNCTION_ADD,           "set_zero",    0,
                             FUNCTION_SCALE, FUNCTION_SCALED_SHARE, .changes_lone_element = true},
};
// clang-format on
