// The tables of functions and reductions. Parsing, typing, planning, generation and the tests all
// read these rows; the GLSL that a row names is overloaded for each type that it takes.
#pragma once

#include "shaders/value_type.h"

enum function_id {
    FUNCTION_NONE,
    FUNCTION_ADD,
    FUNCTION_SUBTRACT,
    FUNCTION_MULTIPLY,
    FUNCTION_DIVIDE,
    FUNCTION_NEGATE,
    FUNCTION_POWER,
    FUNCTION_EQUAL,
    FUNCTION_NOT_EQUAL,
    FUNCTION_LESS,
    FUNCTION_LESS_EQUAL,
    FUNCTION_GREATER,
    FUNCTION_GREATER_EQUAL,
    FUNCTION_ABS,
    FUNCTION_SQRT,
    FUNCTION_EXP,
    FUNCTION_LOG,
    FUNCTION_TANH,
    FUNCTION_SIN,
    FUNCTION_COS,
    FUNCTION_FLOOR,
    FUNCTION_CONJ,
    FUNCTION_REAL,
    FUNCTION_IMAG,
    FUNCTION_MINIMUM,
    FUNCTION_MAXIMUM,
    FUNCTION_WHERE,
    FUNCTION_FLOOR_DIVIDE,
    FUNCTION_REMAINDER,
    FUNCTION_INTEGER_POWER,
    FUNCTION_AND,
    FUNCTION_OR,
    FUNCTION_NOT,
    FUNCTION_RELU,
    FUNCTION_CLIP,
    FUNCTION_CEIL,
    FUNCTION_ROUND,
    FUNCTION_SIGN,
    FUNCTION_ISNAN,
    FUNCTION_ISFINITE,
    FUNCTION_RSQRT,
    FUNCTION_EXPM1,
    FUNCTION_LOG1P,
    FUNCTION_LOG2,
    FUNCTION_LOG10,
    FUNCTION_SIGMOID,
    FUNCTION_ERF,
    FUNCTION_TAN,
    FUNCTION_ASIN,
    FUNCTION_ACOS,
    FUNCTION_ATAN,
    FUNCTION_ATAN2,
    FUNCTION_ANGLE,
    FUNCTION_SINH,
    FUNCTION_COSH,
    FUNCTION_UNIFORM,
    FUNCTION_NORMAL,
    FUNCTION_CAST,
    FUNCTION_NAN_MINIMUM,
    FUNCTION_NAN_MAXIMUM,
    FUNCTION_RANK,
    FUNCTION_FIRST_MINIMUM,
    FUNCTION_FIRST_MAXIMUM,
    FUNCTION_POSITION_OF,
    FUNCTION_VALUE_OF,
    FUNCTION_SCALE,
    FUNCTION_SCALED_LOG,
    FUNCTION_SCALED_SHARE,
    FUNCTION_SCALED_PARTS,
    FUNCTION_PEAK,
    FUNCTION_EXCESS,
    FUNCTION_PAIR,
    FUNCTION_WHOLE_QUOTIENT,
    FUNCTION_WHOLE_REMAINDER,
    FUNCTION_TRUTH,
    FUNCTION_NAN_TO_ZERO,
    FUNCTION_SQUARE,
    FUNCTION_ADD_SQUARES,
    FUNCTION_ROOT_OF_SQUARES,
    FUNCTION_LONE_MOMENTS,
    FUNCTION_ADD_MOMENTS,
    FUNCTION_VARIANCE_OF,
    FUNCTION_DEVIATION_OF,
    FUNCTION_MEAN_OF,
    FUNCTION_MAXIMA,
    FUNCTION_ADD_AND_MAXIMUM,
    FUNCTION_ADD_PAIRS,
    FUNCTION_ADD_TIES,
    FUNCTION_ADD_LOG_TIES,
    FUNCTION_LONE_PEAK,
    FUNCTION_ADD_BESIDE_PEAK,
    FUNCTION_LOG_BESIDE_PEAK,
    FUNCTION_LOG_SHARE,
    FUNCTION_EXPONENT_OF,
    FUNCTION_SHIFT_DOWN,
    FUNCTION_LOOK_UP, // in a table, at an offset that it keeps from 0 up to a constant
    FUNCTION_IS_WITHIN,
    FUNCTION_FROM_END,
    FUNCTION_CLAMP_INTO,
    FUNCTION_REFLECT_INTO,
    FUNCTION_FIRST_IN_ORDER,
    FUNCTION_COUNT,
};

enum notation {
    NOTATION_NONE, // only the planner writes it
    NOTATION_OPERATOR,
    NOTATION_CALL,
    NOTATION_SEEDED, // name(seed); its GLSL takes the seed and the element's position
};

struct function {
    const char *name;
    enum notation notation;
    int arity;
    unsigned kinds; // the number kinds that it takes
    const char *glsl;
    int weight;    // roughly, instructions in f32
    unsigned uses; // beyond what its types use
    bool makes_real;
    bool is_named_by_result; // the GLSL name ends in the result's type, as in to_f32
    int correcting_weight;   // further instructions on a device that does not divide exactly
    bool enters_fold;        // it is the `enter` of a reduction
};

extern const struct function functions[FUNCTION_COUNT];

static inline bool function_compares(enum function_id function)
{
    return function >= FUNCTION_EQUAL && function <= FUNCTION_GREATER_EQUAL;
}

// Whether it gives 0 or 1, whatever its arguments are.
static inline bool function_gives_truth(enum function_id function)
{
    return function_compares(function) || function == FUNCTION_AND || function == FUNCTION_OR ||
           function == FUNCTION_NOT;
}

// Whether it has one argument, and f(2x) is 2f(x).
static inline bool function_scales_along(enum function_id function)
{
    return function == FUNCTION_NEGATE || function == FUNCTION_ABS || function == FUNCTION_CONJ ||
           function == FUNCTION_REAL || function == FUNCTION_IMAG || function == FUNCTION_CAST;
}

enum reduction_id {
    REDUCTION_SUM,
    REDUCTION_PROD,
    REDUCTION_MEAN,
    REDUCTION_MAX,
    REDUCTION_MIN,
    REDUCTION_NANMAX,
    REDUCTION_NANMIN,
    REDUCTION_ARGMAX,
    REDUCTION_ARGMIN,
    REDUCTION_LOGSUMEXP,
    REDUCTION_SOFTMAX,
    REDUCTION_LOGSOFTMAX,
    REDUCTION_NANSUM,
    REDUCTION_NANMEAN,
    REDUCTION_ANY,
    REDUCTION_ALL,
    REDUCTION_NORM,
    REDUCTION_VAR,
    REDUCTION_STD,
    REDUCTION_COUNT,
    // These give an element for each place along a label; see `enum placing`.
    REDUCTION_CUMSUM = REDUCTION_COUNT,
    REDUCTION_CUMPROD,
    REDUCTION_CUMMAX,
    REDUCTION_CUMMIN,
    REDUCTION_LOGCUMSUMEXP,
    REDUCTION_SORT,
    REDUCTION_ARGSORT,
    REDUCTION_TOPK,
    REDUCTION_ARGTOPK,
    NAMED_FOLD_COUNT,
    // No spec has these. They fold the two parts of a complex number, each by itself.
    REDUCTION_MAXIMA = NAMED_FOLD_COUNT,
    REDUCTION_SUM_AND_MAX,
    // This sums real numbers, each of which has a high part and a low one.
    REDUCTION_SUM_IN_PAIRS,
    // These fold a maximum, with how many elements tie for it, or with the logarithm of that.
    REDUCTION_TIES,
    REDUCTION_LOG_TIES,
    FOLD_COUNT,
};

// A reduction of x is leave(fold(enter(x))), and a fold is one associative function, so that any
// part of it can be computed alone and combined later.
enum reduction_form {
    FORM_PLAIN,      // fold(x), or fold(enter(x)) in the same type
    FORM_AVERAGED,   // leave(fold(x), how many were folded); with `enter`, how many are not NaN
    FORM_RANKED,     // leave(fold(enter(x, position))); one label, outermost, gives i64
    FORM_SCALED,     // leave(fold(enter(x)))
    FORM_NORMALISED, // leave(settle(fold(enter(x))), x); keeps its labels
    FORM_SQUARED,    // leave(fold(enter(x))), through a sum of squares
    FORM_CENTRED,    // likewise, around the mean; each part of complex numbers is folded by itself
};

// How a fold puts its elements in places along some labels, instead of into one total.
enum placing {
    ORDER_NONE,
    ORDER_SCAN,    // a place has the fold of the elements up to it
    ORDER_SORT,    // place N has the element that comes Nth; there may be fewer places than those
    ORDER_SCATTER, // a place has the fold of those that name it. No row has this, as any may do it
};

struct reduction {
    const char *name;
    unsigned kinds;
    enum reduction_form form;
    enum function_id combine;
    const char *neutral; // GLSL that sets a value to the neutral element of `combine`
    double when_empty;   // the result for no elements; infinities saturate in integers
    enum function_id enter, leave;
    // The function that may be moved out of the fold, which lets a network be ordered.
    enum function_id distributes_over;
    bool changes_lone_element; // reducing one element need not give that element
    bool makes_real;
    enum function_id settle;
    enum placing order;
    bool descends; // it takes the greatest elements, along a label of their own
};

extern const struct reduction reductions[FOLD_COUNT];

// Whether the value of the reduction still varies along the labels that it folds.
static inline bool reduction_keeps_labels(const struct reduction *row)
{
    return row->form == FORM_NORMALISED || (row->order != ORDER_NONE && !row->descends);
}

static inline bool reduction_gives_positions(const struct reduction *row)
{
    return row->leave == FUNCTION_POSITION_OF;
}
