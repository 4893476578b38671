// Large steps whose fastest axis is short, as that of x, y and z is, or a group's channels.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

TestSuite(short_axes, .fini = release_kept);

static void check_picked(const char *kernel, int skipped, const char *spec, int count,
                         vke_tensor *const operands[])
{
    test_force_tile(kernel, 0, 2);
    cr_expect_eq(test_count_skipped_axes(spec, count, operands), skipped, "%s", spec);
    expect_like_reference(spec, count, operands, 0);
}

// The long axis has whole runs or a ragged end, and may have a slower one after it.
Test(short_axes, lanes_pick_along_a_longer_one)
{
    if (test_capabilities()->fast_loads != LOADS_UNIFORM)
        cr_skip_test("only lanes that share a run need to");
    vke_tensor *points = kept_whole(VKE_F32, SHAPE(2, 1001, 3)),
               *matrices = kept_whole(VKE_F32, SHAPE(1024, 3, 3));
    check_picked("map", 1, "mbi,mi->mbi; a - b + index(b)",
                 OPERANDS(points, kept_whole(VKE_F32, SHAPE(2, 3))));
    check_picked("map", 2, "bij,bji->bij; a - 2 * b", OPERANDS(matrices, matrices));
    // Also the short axis that an operand lacks, or each of its places would be a pass over memory.
    check_picked("columns", 2, "bik,bkj->bij", OPERANDS(matrices, matrices));
    check_picked("columns", 2, "mbi,mbj->bij", OPERANDS(points, points));
}

Test(short_axes, one_is_folded_last)
{
    static const char *const specs[] = {"nhgc->ng; sum(a) + index(g)",
                                        "nhgc->gn; min(a + index(h) - index(c))"};
    vke_tensor *image = kept_whole(VKE_F32, SHAPE(2, 401, 55, 6));
    for (int index = 0; index < COUNT_OF(specs); index++) {
        cr_expect(test_capabilities()->fast_loads != LOADS_UNIFORM ||
                  test_count_launches(specs[index], 1, &image) > 1);
        expect_like_reference(specs[index], 1, &image, 0);
    }
}

// Rows are left over after the last wide one, or none are. Positions do not continue along a row.
Test(short_axes, narrow_rows_are_folded_as_wide_ones)
{
    vke_tensor *batch = kept_whole(VKE_F32, SHAPE(3, 50003, 5)),
               *pairs = kept_whole(VKE_F32, SHAPE(2, 65536, 7));
    expect_like_reference("bij->jb; sum(a) + index(j)", 1, &batch, 0);
    expect_like_reference("bij,bij->j; sum(a - 2 * b)",
                          OPERANDS(batch, kept_whole(VKE_F32, SHAPE(3, 50003, 5))), 0);
    expect_like_reference("bij->bj; var(a)", 1, &pairs, 1e-5);
    expect_like_reference("bij->bj; max(a + index(i))", 1, &batch, 0);
}

// Eight such rows are too much for the kernel for short rows, which would need no such help.
Test(short_axes, small_inputs_are_spread_over_one)
{
    const char *spec = "nhgc,ng,c->nhgc; a * b - c + index(n)";
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(2, 401, 11, 33)),
                              kept_whole(VKE_F32, SHAPE(2, 11)), kept_whole(VKE_F16, SHAPE(33))};
    if (test_capabilities()->fast_loads == LOADS_UNIFORM)
        cr_expect_eq(test_count_launches(spec, COUNT_OF(operands), operands), 3);
    expect_like_reference(spec, COUNT_OF(operands), operands, 0);
}
