// The derivative of each row of the tables of functions and reductions, as an expression that gives
// an argument's cotangent from the result's.
//
// Complex cotangents are kept conjugated throughout the backward pass. A function that is
// holomorphic then has the rule that it has for real numbers, and a network stays a plain product.
#pragma once

#include "shaders/formula.h"

// What an expression may read.
enum given {
    GIVEN_X, // the arguments of a function, or the element of a reduction
    GIVEN_Y,
    GIVEN_Z,
    GIVEN_RESULT,
    GIVEN_COTANGENT, // of the result
    GIVEN_STATE,     // of a reduction: what its fold came to
    GIVEN_SIZE,      // of a reduction: how many elements it folds
    GIVEN_COUNT,
};

struct expression {
    enum {
        EXPRESSION_NUMBER,
        EXPRESSION_GIVEN,
        EXPRESSION_CALL,
        EXPRESSION_FOLD,
        EXPRESSION_BACK
    } kind;
    union {
        double number;
        enum given given;
        enum function_id function;
        // Of the elements that the differentiated one folds together. EXPRESSION_BACK is a scan
        // that runs from the end.
        enum reduction_id reduction;
    };
    // Null beyond the last. In an array, the linter's time would grow fourfold with each level.
    const struct expression *first, *second, *third;
};

// A zeroed row has no derivative. In any other, a null expression says that it is 0.
struct derivative {
    const struct expression *by[NODE_MAX_ARGUMENTS];
    const struct expression *by_complex; // replaces `by[0]` where that argument is complex
    bool is_flat;                        // it is 0 by every argument
    bool is_lowered;                     // the graph has it only as other rows
    // It leaves elements out, and those get nothing, whatever their own derivatives are.
    bool masks;
    bool only_routes; // it multiplies by nothing that could be NaN, so a cotangent of 0 stays 0
    // Each element of its result is one of its argument, which the cotangent goes back to.
    bool moves;
};

extern const struct derivative function_derivatives[FUNCTION_COUNT];
extern const struct derivative reduction_derivatives[FOLD_COUNT];

// Of x * x.
extern const struct derivative square_derivative;
// Of a NODE_WHOLE_POWER. GIVEN_Y is the exponent, and GIVEN_Z the next lower power.
extern const struct derivative whole_power_derivative;
// Of a logsumexp within a network or of a scatter, which keep its result and not its state.
extern const struct derivative partial_logsumexp_derivative;

// Of a softmax, where GIVEN_Y is the sum of its cotangent times itself.
extern const struct derivative weighing_softmax_derivative;

// Of a matrix product under a mask, which then needs no test for each multiply-add. Its factors are
// made finite, and its cotangent is made NaN wherever it is not 0 and one of them was not.
extern const struct expression *const finite_factors[2], *const tainted_cotangent;
extern const struct derivative finite_product_derivative;

static inline bool derivative_exists(const struct derivative *row)
{
    return row->by[0] || row->by[1] || row->by_complex || row->is_flat;
}
