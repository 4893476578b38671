// lavapipe's contraction whose lanes share each dot product.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

TestSuite(dots, .fini = release_kept);

// Enough for a workgroup to take turns, and for the last to have fewer.
enum { BATCH = 67 };

// Each line is followed by a NaN, which its last vector loads and must not use.
static vke_tensor *poisoned_lines(vke_dtype dtype, int64_t lines, int64_t depth)
{
    vke_tensor *whole = KEPT(vke_einsum, "bik->bik; where(index(k) + 1 == size(k), nan, a)",
                             OPERANDS(kept_whole(dtype, SHAPE(BATCH, lines, depth + 1))));
    return KEPT(vke_tensor_view, whole, 3, (int64_t[]){BATCH, lines, depth},
                (int64_t[]){lines * (depth + 1), depth + 1, 1}, 0);
}

static void check(const char *spec, vke_dtype dtype, int64_t rows, int64_t columns, int64_t depth)
{
    vke_tensor *operands[] = {poisoned_lines(dtype, rows, depth),
                              poisoned_lines(dtype, columns, depth)};
    cr_expect(test_reaches_forced_tile(spec, 2, operands), "%s", spec);
    cr_expect(test_sets_macro("ONE_BLOCK", spec, 2, operands), "%s", spec);
    expect_like_reference(spec, 2, operands, 0);
}

Test(dots, a_short_depth_is_unrolled_to_its_end_and_no_further)
{
    test_force_tiled("contract_dots");
    check("bik,bjk->bij", VKE_F32, 7, 5, 21);
    check("bik,bjk->bji; max(a - 2 * b) + index(i) - 3 * index(j)", VKE_F64, 3, 11, 16);
    const struct kernel *kernel = test_device()->kernel_options.forced.kernel;
    test_force_kernel(kernel, kernel->tiles);
    check("bik,bjk->bij", VKE_F32, 9, 7, 67);
    check("bik,bjk->bij; sum((a - b)^2)", VKE_F16, 4, 4, 3);
}

// The reference would take long over a matrix that is worth the copy, so its rows repeat.
Test(dots, a_few_vectors_are_turned_and_widened_first)
{
    enum { ROWS = 5, COPIES = 1000, DEPTH = 256, COLUMNS = 3 };
    if (test_capabilities()->fast_loads != LOADS_UNIFORM)
        cr_skip_test("only uniform loads have this kernel");
    const char *spec = "ik,kj,j->ij; sum(a * b) - c";
    vke_tensor *operands[] = {kept_whole(VKE_F16, SHAPE(ROWS, DEPTH)),
                              kept_whole(VKE_F16, SHAPE(DEPTH, COLUMNS)),
                              kept_whole(VKE_F16, SHAPE(COLUMNS))};
    element *few = reference_einsum(spec, 3, operands),
            *expected = malloc(sizeof *expected * COPIES * ROWS * COLUMNS);
    for (int at = 0; at < COPIES * ROWS * COLUMNS; at++)
        expected[at] = few[at % (ROWS * COLUMNS)];
    operands[0] = KEPT(vke_einsum, "ik,c->(ci)k",
                       OPERANDS(operands[0], kept_full(VKE_F16, SHAPE(COPIES), 1)));
    cr_expect(test_sets_macro("WHOLE_BLOCKS", spec, 3, operands));
    expect_elements(spec, KEPT(vke_einsum, spec, 3, operands), expected, 0);
    free(expected);
    free(few);
}
