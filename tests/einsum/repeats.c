// Launches that are planned once and repeated along an axis. With a span of a few hundred bytes,
// small tensors take as many turns as those of terabytes would.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

static void shrink_span(struct capabilities *capabilities)
{
    capabilities->max_span_bytes = 512;
}

static void narrow_device(void)
{
    test_device_narrow(shrink_span);
}

TestSuite(repeats, .init = narrow_device, .fini = release_kept);

// A matrix within a longer vector. A negative stride starts from the far end.
static vke_tensor *view_of(vke_dtype dtype, int64_t rows, int64_t columns, int64_t row_stride,
                           int64_t column_stride, int64_t margin)
{
    int64_t down = (rows - 1) * row_stride, across = (columns - 1) * column_stride;
    int64_t first = margin - smaller(down, 0) - smaller(across, 0);
    vke_tensor *view = NULL;
    MUST(vke_tensor_view(kept_whole(dtype, SHAPE(first + larger(down, 0) + larger(across, 0) + 1)),
                         2, (int64_t[]){rows, columns}, (int64_t[]){row_stride, column_stride},
                         first, &view));
    return keep(view);
}

// The first turn is aligned for wide loads in some of these, and the later ones are not.
Test(repeats, follow_odd_unaligned_and_reversed_strides)
{
    const vke_dtype dtypes[] = {VKE_F32, test_has_dtype(VKE_F16) ? VKE_F16 : VKE_C64};
    static const int64_t layouts[][3] = {{259, 1, 0}, {264, 1, 3}, {-257, -1, 1}, {1, 13, 0}};
    for (int index = 0; index < COUNT_OF(layouts); index++) {
        const int64_t *layout = layouts[index];
        vke_tensor *matrix = view_of(dtypes[index % 2], 11, 256, layout[0], layout[1], layout[2]);
        cr_expect_gt(test_count_launches("ij->ij; a + 1", OPERANDS(matrix)), 10);
        expect_like_reference("ij->ij; a + index(i)", OPERANDS(matrix), 0);
        expect_like_reference("ij->i; sum(a)", OPERANDS(matrix), 0);
        expect_like_reference("ij->j; max(real(a))", OPERANDS(matrix), 0);
    }
}

Test(repeats, leave_the_neighbours_of_a_strided_target_alone)
{
    vke_tensor *whole = kept_whole(VKE_F16, SHAPE(9, 301)), *target = NULL;
    vke_tensor *source = kept_whole(VKE_F16, SHAPE(9, 299));
    element *expected = tensor_elements(whole), *values = tensor_elements(source);
    for (int index = 0; index < 9 * 299; index++)
        expected[index / 299 * 301 + index % 299 + 1] = -values[index];
    MUST(vke_tensor_view(whole, 2, (int64_t[]){9, 299}, (int64_t[]){301, 1}, 1, &target));
    MUST(vke_einsum_into("ij->ij; -a", OPERANDS(source), keep(target)));
    expect_elements("the whole", whole, expected, 0);
    free(expected);
    free(values);
}

Test(repeats, nest_around_products_and_split_folds)
{
    vke_tensor *left = kept_whole(VKE_F32, SHAPE(5, 517));
    vke_tensor *right = kept_whole(VKE_F32, SHAPE(517, 3));
    vke_tensor *line = kept_whole(VKE_F32, SHAPE(517));
    expect_like_reference("ik,kj->ij", OPERANDS(left, right), 0);
    expect_like_reference("i,j->; sum(abs(a - b))", OPERANDS(line, line), 0);
    expect_like_reference("ik->i; argmax(a + 7 * (index(k) == 99 * index(i)))", OPERANDS(left), 0);
    expect_like_reference("ik->ik; softmax[k](a)", OPERANDS(left), 1e-6);
}

Test(repeats, draw_the_numbers_of_their_own_positions)
{
    vke_tensor *matrix = kept_whole(VKE_F32, SHAPE(7, 333));
    expect_like_reference("ij->ij; (uniform(3) < 0.5) + a", OPERANDS(matrix), 0);
    expect_like_reference("ij->i; sum[j](a * (uniform[j](4) < 0.5))", OPERANDS(matrix), 0);
}
