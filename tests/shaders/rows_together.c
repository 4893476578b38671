// lavapipe's kernel that takes as many short rows at a time as it has lanes.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

TestSuite(rows_together, .fini = release_kept);

// Two whole turns of eight rows, and a short one.
enum { ROWS = 19 };

static void check(const char *spec, int count, vke_tensor *const operands[], double tolerance)
{
    test_force_tiled("rows_together");
    cr_expect(test_reaches_forced_tile(spec, count, operands), "%s", spec);
    cr_expect_eq(test_count_launches(spec, count, operands), 1, "%s", spec);
    expect_like_reference(spec, count, operands, tolerance);
}

Test(rows_together, each_lane_ends_with_the_total_of_its_own_row)
{
    vke_tensor *rows = kept_whole(VKE_F32, SHAPE(ROWS, 13));
    check("ij->i; argmax(a)", OPERANDS(rows), 0);
    check("ij->i; norm(a)", OPERANDS(rows), 5e-7);
    check("ij->i; var(exp(a))", OPERANDS(rows), 1e-6);
    check("hij,hj,i->ih; sum(a * b) * c + index(i)",
          OPERANDS(kept_whole(VKE_F32, SHAPE(3, 16, 24)), kept_whole(VKE_F32, SHAPE(3, 24)),
                   kept_whole(VKE_F32, SHAPE(16))),
          0);
}

static void check_chain(vke_dtype dtype, int64_t length)
{
    check("ij,j,i->ij; a - sum[j](abs(b + max[j](a - min[j](a) * c))) * c",
          OPERANDS(kept_whole(dtype, SHAPE(ROWS, length)), kept_whole(dtype, SHAPE(length)),
                   kept_whole(dtype, SHAPE(ROWS))),
          0);
}

Test(rows_together, later_passes_read_what_earlier_ones_found_in_their_row)
{
    check_chain(VKE_F32, 10);
}

static void read_exactly(struct capabilities *capabilities)
{
    capabilities->reads_exactly = true;
}

Test(rows_together, where_nothing_may_be_read_past_a_row)
{
    test_device_narrow(read_exactly);
    check_chain(VKE_F32, 11);
}

// The rows that overhang repeat the last, which must not be written twice. An odd length leaves an
// element at one end of each row, and halves are stored in twos or in fours.
Test(rows_together, rows_are_written_once_and_to_their_end)
{
    static const struct {
        vke_dtype dtype;
        int64_t length;
    } cases[] = {{VKE_F32, 8},  {VKE_F32, 17}, {VKE_F32, 7}, {VKE_BF16, 12},
                 {VKE_F16, 10}, {VKE_BF16, 9}, {VKE_F64, 5}};
    const char *spec = "ij->ij; 3 * a - max[j](a) + index(j)";
    test_force_tiled("rows_together");
    for (int index = 0; index < COUNT_OF(cases); index++) {
        vke_tensor *rows = kept_whole(cases[index].dtype, SHAPE(ROWS, cases[index].length));
        element *expected = reference_einsum(spec, 1, &rows);
        cr_expect(test_reaches_forced_tile(spec, 1, &rows));
        MUST(vke_einsum_into(spec, 1, &rows, rows));
        expect_elements(spec, rows, expected, 0);
        free(expected);
    }
}

// Beside ordinary rows: a constant one, one whose squares overflow, one far from zero, and those
// with infinities and a NaN.
static vke_tensor *hard_rows(void)
{
    return KEPT(vke_einsum,
                "ij->ij; let row = index(i); let last = index(j) == 10;"
                "where(row == 1, 3, where(row == 4, a * 1e25, where(row == 9, a + 1e7,"
                "where(row == 10, -inf, where(row == 11 and last, inf,"
                "where(row == 18 and last, nan, where(row == 5 and last, -inf, a)))))))",
                OPERANDS(kept_whole(VKE_F32, SHAPE(ROWS, 11))));
}

Test(rows_together, a_hard_row_leaves_its_neighbours_alone)
{
    vke_tensor *rows = hard_rows();
    check("ij->i; std(a)", 1, &rows, 5e-7);
    check("ij->i; logsumexp(a)", 1, &rows, 5e-7);
    check("ij->ij; softmax[j](a)", 1, &rows, 5e-7);
    check("ij->i; std[j](a - min[j](a))", 1, &rows, 5e-7);
}
