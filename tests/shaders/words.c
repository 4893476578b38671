// Narrow elements are loaded and stored several at a time. Whatever the alignment, each must land
// in its own place, and its neighbours outside the view must stay as they were.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

#include <stdlib.h>

TestSuite(words, .fini = release_kept);

enum { ROWS = 5, DEPTH = 3, UNTOUCHED = 100 };

static const struct layout {
    int64_t start, columns, pitch;
} layouts[] = {{0, 72, 80}, {2, 70, 74}, {4, 69, 72}, {1, 72, 80}, {0, 72, 73}};

static vke_tensor *window(vke_tensor *whole, int64_t rows, const struct layout *layout)
{
    return KEPT(vke_tensor_view, whole, 2, (int64_t[]){rows, layout->columns},
                (int64_t[]){layout->pitch, 1}, layout->start);
}

static void check(const char *spec, int count, vke_tensor *const operands[],
                  const struct layout *layout)
{
    int64_t size = layout->start + ROWS * layout->pitch;
    vke_tensor *whole = kept_full(vke_tensor_dtype(operands[0]), SHAPE(size), UNTOUCHED);
    element *expected = tensor_elements(whole), *inside = reference_einsum(spec, count, operands);
    for (int64_t row = 0; row < ROWS; row++)
        for (int64_t column = 0; column < layout->columns; column++)
            expected[layout->start + row * layout->pitch + column] =
                inside[row * layout->columns + column];
    cr_expect(test_reaches_forced_tile(spec, count, operands), "%s", spec);
    MUST(vke_einsum_into(spec, count, operands, window(whole, ROWS, layout)));
    expect_elements(spec, whole, expected, 0);
    free(inside);
    free(expected);
}

static void check_layouts(vke_dtype dtype)
{
    test_require_dtype(dtype);
    for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++) {
        vke_tensor *source = kept_whole(dtype, SHAPE(layout->start + ROWS * layout->pitch));
        test_force_tiled("map");
        check("ij->ij; 2 * a + 1", OPERANDS(window(source, ROWS, layout)), layout);
        test_force_tiled("contract");
        check("ik,kj->ij",
              OPERANDS(kept_whole(dtype, SHAPE(ROWS, DEPTH)), window(source, DEPTH, layout)),
              layout);
    }
}

Test(words, f16_keeps_to_its_view)
{
    check_layouts(VKE_F16);
}

Test(words, bf16_keeps_to_its_view)
{
    check_layouts(VKE_BF16);
}

Test(words, f32_keeps_to_its_view)
{
    check_layouts(VKE_F32);
}

// Rows of an odd length start in either half of a word by turns.
static void check_runs(vke_dtype dtype, const char *kernel, int run, const char *spec)
{
    vke_tensor *source = kept_whole(dtype, SHAPE(ROWS, 291));
    test_force_tile(kernel, 0, run);
    expect_like_reference(spec, OPERANDS(source), 0);
}

Test(words, runs_start_anywhere_and_may_take_every_other_element)
{
    static const vke_dtype dtypes[] = {VKE_BF16, VKE_F16, VKE_F32};
    for (const vke_dtype *dtype = dtypes; dtype < dtypes + COUNT_OF(dtypes); dtype++) {
        check_runs(*dtype, "map", 8, "i[2*j+1]->ij");
        check_runs(*dtype, "map", 2, "i[2*j]->ij; a + 1");
        check_runs(*dtype, "columns", 8, "i[2*j+u]->ij; u=3; max(a)");
        check_runs(*dtype, "columns", 1, "i[j+u]->ij; u=3; sum(a)");
        check_runs(*dtype, "rows", 4, "i[2*j]->i; max(a * index(j))");
        check_runs(*dtype, "rows", 16, "ij->ij; a - max[j](a)");
    }
}
