// What interval arithmetic says of a function must hold for the reference's values of it.
#include "planner/intervals.h"

#include "runtime/numbers.h"
#include "tests/support/reference.h"

#include <math.h>

static const double points[] = {-INFINITY, -1e20, -100, -2.5, -1, -0.3, -0.0,
                                0,         1e-20, 0.5,  1,    3,  100,  INFINITY};
enum { POINTS = COUNT_OF(points) };

static struct bounds between(int low, int high)
{
    return bounds_in_type(TYPE_F32, bounds_between(points[low], points[high]));
}

static void expect_within(struct bounds bounds, element exact, const char *name, double x, double y)
{
    double value = (float)creall(exact);
    if (!(value >= bounds.low && value <= bounds.high))
        cr_assert_fail("%s of %g and %g is %g, not from %g to %g", name, x, y, value, bounds.low,
                       bounds.high);
}

// The first argument runs from one point to another, and the others all do between two more.
static bool check(enum function_id function, const int first[2], const int others[2])
{
    struct node node = {NODE_FUNCTION, TYPE_F32, function,
                        .argument_count = functions[function].arity, .arguments = {0, 1, 2}};
    struct bounds other = between(others[0], others[1]);
    struct bounds bounds =
        bound_computed(&node, (struct bounds[]){between(first[0], first[1]), other, other});
    for (int x = first[0]; bounds.is_known && x <= first[1]; x++)
        for (int y = others[0]; y <= others[1]; y++) {
            element arguments[] = {(float)points[x], (float)points[y], (float)points[others[1]]};
            expect_within(bounds, reference_function(function, TYPE_F32, arguments),
                          functions[function].name, points[x], points[y]);
        }
    return bounds.is_known;
}

static int count_known(enum function_id function)
{
    int known = 0, reach = functions[function].arity > 1 ? POINTS : 1;
    for (int first = 0; first < POINTS * POINTS; first++)
        for (int others = 0; others < reach * reach; others++)
            if (first / POINTS <= first % POINTS && others / reach <= others % reach)
                known += check(function, (int[]){first / POINTS, first % POINTS},
                               (int[]){others / reach, others % reach});
    return known;
}

Test(intervals, hold_for_every_function_of_real_numbers)
{
    // These are not monotonic, or are never met in a real type.
    static const bool is_unbounded[FUNCTION_COUNT] = {
        [FUNCTION_TAN] = true,   [FUNCTION_REMAINDER] = true, [FUNCTION_FLOOR_DIVIDE] = true,
        [FUNCTION_ANGLE] = true, [FUNCTION_CONJ] = true,      [FUNCTION_REAL] = true,
        [FUNCTION_IMAG] = true};
    for (int function = FUNCTION_ADD; function < FUNCTION_UNIFORM; function++)
        if (functions[function].kinds & KIND_REAL)
            cr_expect(count_known(function) > 0 || is_unbounded[function], "nothing is known of %s",
                      functions[function].name);
}

Test(intervals, hold_for_whole_powers)
{
    for (int exponent = -3; exponent <= 8; exponent++)
        for (int low = 0; low < POINTS; low++)
            for (int high = low; high < POINTS; high++) {
                struct bounds bounds =
                    bounds_in_type(TYPE_F32, bound_whole_power(between(low, high), exponent));
                cr_assert(bounds.is_known || exponent < 0);
                for (int x = low; bounds.is_known && x <= high; x++)
                    expect_within(bounds, powl((float)points[x], exponent), "the power", points[x],
                                  exponent);
            }
}

Test(intervals, a_sum_of_squares_is_not_negative)
{
    struct node square = {NODE_FUNCTION, TYPE_F32, FUNCTION_MULTIPLY, .argument_count = 2};
    struct bounds sum = bound_fold(
        REDUCTION_SUM, bound_computed(&square, (struct bounds[]){bounds_between(-3, 2)}), 10);
    cr_expect(sum.is_known && sum.low == 0 && sum.high >= 90);
}

Test(intervals, hold_for_quotients_and_remainders_of_integers)
{
    enum { REACH = 9, DIVISORS = 4 };
    for (int function = FUNCTION_FLOOR_DIVIDE; function <= FUNCTION_REMAINDER; function++)
        for (int low = -REACH; low <= REACH; low++)
            for (int high = low; high <= REACH; high++)
                for (int divisors = 0; divisors < DIVISORS * DIVISORS; divisors++) {
                    int least = divisors / DIVISORS + 1, most = least + divisors % DIVISORS;
                    struct node node = {NODE_FUNCTION, TYPE_I32, function, .argument_count = 2,
                                        .arguments = {0, 1}};
                    struct bounds bounds =
                        bound_computed(&node, (struct bounds[]){bounds_between(low, high),
                                                                bounds_between(least, most)});
                    cr_assert(bounds.is_known);
                    cr_assert(low < high || least < most || bounds_are_one_value(bounds));
                    for (int x = low; x <= high; x++)
                        for (int y = least; y <= most; y++)
                            expect_within(bounds,
                                          reference_function(function, TYPE_I32, (element[]){x, y}),
                                          functions[function].name, x, y);
                }
}
