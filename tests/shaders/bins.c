// Scatters whose totals wait in memory, so that their elements need no sort.
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

#include <float.h>

TestSuite(bins, .fini = release_kept);

static bool has_bins(const struct launch *launch)
{
    return launch->step->kind == STEP_BINS;
}

static void force_bins(void)
{
    const struct kernel *kernel = kernels;
    while (kernel->family != FAMILY_BINS)
        kernel++;
    if (test_capabilities()->kind != VKE_DEVICE_CPU)
        test_force_kernel(kernel, NULL);
}

static vke_tensor *made_by(const char *spec, vke_dtype dtype, int64_t count)
{
    vke_tensor *one = keep(tensor_of(dtype, SCALAR, (element[]){1})), *result = NULL;
    MUST(vke_einsum(spec, OPERANDS(KEPT(vke_tensor_view, one, 1, &count, (int64_t[]){0}, 0)),
                    &result));
    return keep(result);
}

Test(bins, are_for_a_cpu_with_many_elements_to_a_cell)
{
    enum { COUNT = 20011 };
    bool is_cpu = test_capabilities()->kind == VKE_DEVICE_CPU;
    vke_tensor *values = kept_whole(VKE_F32, SHAPE(COUNT)),
               *cells = kept_whole(VKE_I32, SHAPE(COUNT));
    const char *few = "n,n->[k=@b+2|drop]; k=5; mean(a)";
    cr_expect_eq(test_has_launch(has_bins, few, OPERANDS(values, cells)), is_cpu);
    expect_like_reference(few, OPERANDS(values, cells), 1e-7);
    cr_expect_not(test_has_launch(has_bins, "n,n->[k=@b+3]; k=900000", OPERANDS(values, cells)));
    cr_expect_not(test_has_launch(has_bins, "nd,n->[k=@b+3]d; k=7",
                                  OPERANDS(kept_whole(VKE_F32, SHAPE(COUNT, 64)), cells)));
}

Test(bins, take_several_axes_of_elements_and_of_cells)
{
    force_bins();
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(83, 101)), kept_whole(VKE_I32, SHAPE(101)),
                              kept_whole(VKE_I32, SHAPE(83))};
    const char *spec = "ij,j,i->[k=@b+1|drop][l=@c+3]; k=4; l=8";
    cr_expect(test_has_launch(has_bins, spec, 3, operands));
    expect_like_reference(spec, 3, operands, 0);
}

// Their bins are too many for one go.
Test(bins, serve_rows_that_have_cells_of_their_own)
{
    force_bins();
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(131, 500)),
                              kept_whole(VKE_I32, SHAPE(131, 500))};
    const char *spec = "ij,ij->i[k=@b+11*j|drop]; k=5400";
    cr_expect(test_has_launch(has_bins, spec, 2, operands));
    expect_like_reference(spec, 2, operands, 0);
}

// One by one, so many tenths would be off by a thousandth in f32. They are also more than one
// launch takes.
static void expect_accurate_tenths(vke_dtype dtype, double epsilon)
{
    enum { COUNT = 2500003 };
    test_device_narrow(leave_one_unit);
    test_require_dtype(dtype);
    force_bins();
    vke_tensor *operands[] = {made_by("n->n; a / 10", dtype, COUNT),
                              made_by("n->n", VKE_I32, COUNT)};
    const char *spec = "n,n->[k=@b]; k=3";
    cr_expect(test_has_launch(has_bins, spec, 2, operands));
    element sums[] = {0, COUNT * element_rounded(dtype, 0.1L), 0};
    expect_elements(spec, KEPT(vke_einsum, spec, 2, operands), sums, epsilon);
}

Test(bins, keep_a_long_sum_accurate_in_f32)
{
    expect_accurate_tenths(VKE_F32, FLT_EPSILON);
}

Test(bins, keep_a_long_sum_accurate_in_f64)
{
    expect_accurate_tenths(VKE_F64, DBL_EPSILON);
}

Test(bins, keep_what_is_not_finite_to_its_cell)
{
    enum { EACH = 1800, CELLS = 5, COUNT = EACH * CELLS + 1 };
    static element values[COUNT], cells[COUNT];
    for (int index = 0; index < COUNT; index++) {
        values[index] = index % CELLS == 4 ? FLT_MAX / 4 : 1;
        cells[index] = index % CELLS;
    }
    values[100] = values[101] = INFINITY;
    values[7001] = -INFINITY;
    values[502] = NAN;
    force_bins();
    vke_tensor *operands[] = {keep(tensor_of(VKE_F32, SHAPE(COUNT), values)),
                              keep(tensor_of(VKE_I32, SHAPE(COUNT), cells))};
    const char *spec = "n,n->[k=@b]; k=6";
    cr_expect(test_has_launch(has_bins, spec, 2, operands));
    expect_elements(spec, KEPT(vke_einsum, spec, 2, operands),
                    (element[]){INFINITY, NAN, NAN, EACH, INFINITY, 0}, 0);
    expect_like_reference("n,n->[k=@b]; k=6; max(a)", 2, operands, 0);
}
