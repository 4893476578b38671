// Interval arithmetic: what a node of a formula may come to on any device, given its arguments'.
#pragma once

#include "shaders/formula.h"

// A value is between these, and not NaN. Nothing is known of a zeroed one.
struct bounds {
    bool is_known;
    double low, high;
};

struct bounds bounds_between(double one, double other);
// From what exact arithmetic gives to what the type may come to.
struct bounds bounds_in_type(enum value_type type, struct bounds bounds);
// Of a constant, or of a function whose arguments are among the `bounds`, in the node's type.
// Nothing is known of any other kind.
struct bounds bound_computed(const struct node *node, const struct bounds *bounds);
// Before it is put in its type.
struct bounds bound_whole_power(struct bounds base, int64_t exponent);
// Of a fold of so many terms, with its rounding. Nothing is known of most kinds.
struct bounds bound_fold(enum reduction_id reduction, struct bounds term, double count);
// The greatest magnitude, or infinity if that is not known.
double bounds_magnitude(struct bounds bounds);

static inline bool bounds_are_one_value(struct bounds bounds)
{
    return bounds.is_known && bounds.low == bounds.high;
}

// Which argument a `where` takes throughout, by its place, or 0 if that is not known.
static inline int bounds_choice(struct bounds test)
{
    if (!test.is_known)
        return 0;
    return test.low > 0 || test.high < 0 ? 1 : test.low == test.high ? 2 : 0;
}
