// A large norm of differences is a plain sum of squares, unless an operand could take that out of
// range.
#include "einsum/plan.h"
#include "runtime/numbers.h"
#include "tests/einsum/plan_support.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

#include <math.h>
#include <stdio.h>

TestSuite(distances, .fini = release_kept);

enum { POINTS = 1000, DEPTH = 16 }; // so that f32 holds each sum exactly

// Point i has all its coordinates at (i + shift) × 2^unit_exponent.
static vke_tensor *points_on_a_line(vke_dtype dtype, int shift, int unit_exponent)
{
    char spec[64];
    (void)snprintf(spec, sizeof spec, "id->id; (index(i) + %d + a) * 2^%d", shift, unit_exponent);
    return KEPT(vke_einsum, spec, OPERANDS(kept_full(dtype, SHAPE(POINTS, DEPTH), 0)));
}

// The first of the others is the nearest, and 4 is the root of the depth.
static void check_nearest(vke_dtype dtype, const int *unit_exponents, int count)
{
    static element expected[POINTS];
    const char *spec = "id,jd->i; min[j](norm[d](a - b))";
    test_device_narrow(leave_one_unit);
    test_require_dtype(dtype);
    vke_plan *plan = NULL;
    for (const int *unit = unit_exponents; unit < unit_exponents + count; unit++) {
        struct plan_case made = {
            spec,
            2,
            {points_on_a_line(dtype, 0, *unit), points_on_a_line(dtype, POINTS - 1, *unit)}};
        plan = plan ? plan : case_plan(&made, (vke_plan_params){0});
        for (int point = 0; point < POINTS; point++)
            expected[point] = ldexpl(4 * (POINTS - 1 - point), *unit);
        expect_elements(spec, KEPT(vke_plan_run, plan, 2, made.operands, NULL), expected, 0);
        cr_expect_gt(plan->program->plan.operand_floor, 0);
    }
    vke_plan_release(plan);
}

// At both ends of the range in which squares are plain, and far beyond them.
Test(distances, neither_overflow_nor_vanish_in_f32)
{
    check_nearest(VKE_F32, (int[]){0, -40, 29, -41, -90, 30, 90, 0}, 8);
}

Test(distances, neither_overflow_nor_vanish_in_f64)
{
    check_nearest(VKE_F64, (int[]){0, -700, 700}, 3);
}
