// lavapipe's kernels for large maps, along long rows and across short ones.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

TestSuite(map_rows, .fini = release_kept);

// Rows of `length` that start `skipped` elements into lines of `pitch`.
struct layout {
    vke_dtype dtype;
    int64_t rows, length, pitch, skipped;
};

// Writes into the first operand, and sees that nothing around its rows has changed.
static void check_in_place(const char *kernel, struct layout layout)
{
    const char *spec = "ij,j,i->ij; a * b + c";
    int64_t size = layout.skipped + layout.rows * layout.pitch + 8;
    vke_tensor *whole = kept_whole(layout.dtype, SHAPE(size));
    vke_tensor *operands[] = {KEPT(vke_tensor_view, whole, 2,
                                   (int64_t[]){layout.rows, layout.length},
                                   (int64_t[]){layout.pitch, 1}, layout.skipped),
                              kept_whole(layout.dtype, SHAPE(layout.length)),
                              kept_whole(layout.dtype, SHAPE(layout.rows))};
    element *expected = tensor_elements(whole), *rows = reference_einsum(spec, 3, operands);
    for (int64_t at = 0; at < layout.rows * layout.length; at++)
        expected[layout.skipped + at / layout.length * layout.pitch + at % layout.length] =
            rows[at];
    test_force_tiled(kernel);
    cr_expect(test_reaches_forced_tile(spec, 3, operands));
    MUST(vke_einsum_into(spec, 3, operands, operands[0]));
    expect_elements(kernel, whole, expected, 0);
    free(expected);
    free(rows);
}

// Between them the rows start and end at every place within a store.
Test(map_rows, long_ones_are_written_once_from_end_to_end)
{
    static const struct layout layouts[] = {
        {VKE_F32, 3, 257, 257, 0},  {VKE_F32, 3, 258, 260, 1}, {VKE_BF16, 5, 259, 261, 0},
        {VKE_BF16, 3, 263, 264, 0}, {VKE_F16, 5, 2, 3, 1},     {VKE_F32, 2, 512, 512, 0},
    };
    for (int index = 0; index < COUNT_OF(layouts); index++)
        check_in_place("map_long_rows", layouts[index]);
}

// Lines that end within a store, or start within one; whole pieces; rows longer than a vector.
Test(map_rows, short_ones_are_written_once_from_end_to_end)
{
    static const struct layout layouts[] = {
        {VKE_F32, 21, 3, 3, 0}, {VKE_BF16, 21, 3, 3, 0},  {VKE_F16, 9, 5, 5, 2},
        {VKE_F32, 9, 5, 5, 1},  {VKE_F32, 16, 12, 12, 0}, {VKE_BF16, 11, 19, 19, 0},
    };
    for (int index = 0; index < COUNT_OF(layouts); index++)
        check_in_place("map_short_rows", layouts[index]);
}

Test(map_rows, short_ones_are_read_in_any_layout)
{
    const char *spec = "hji,ihj,hij->hij; a * b + c";
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(2, 5, 11)),
                              kept_whole(VKE_F32, SHAPE(11, 2, 5)),
                              KEPT(vke_tensor_view, kept_whole(VKE_F32, SHAPE(400)), 3,
                                   (int64_t[]){2, 11, 5}, (int64_t[]){-200, 17, -2}, 210)};
    test_force_tiled("map_short_rows");
    cr_expect(test_reaches_forced_tile(spec, 3, operands));
    expect_like_reference(spec, 3, operands, 0);
}

// The last piece of each line is not whole.
Test(map_rows, short_ones_know_their_positions)
{
    const char *spec = "hij->hij; a + index(j) + 5 * index(i) - 60 * index(h)";
    static const vke_dtype dtypes[] = {VKE_F32, VKE_F16};
    test_force_tiled("map_short_rows");
    for (int index = 0; index < COUNT_OF(dtypes); index++) {
        vke_tensor *operand = kept_whole(dtypes[index], SHAPE(3, 21, 5));
        cr_expect(test_reaches_forced_tile(spec, 1, &operand));
        expect_like_reference(spec, 1, &operand, 0);
    }
}

// The first element of the buffer is the first row's last.
Test(map_rows, short_ones_are_read_backwards)
{
    static const struct layout layouts[] = {
        {VKE_F32, 21, 3, 3, 2}, {VKE_BF16, 21, 2, 2, 1}, {VKE_F16, 9, 5, 7, 4}};
    test_force_tiled("map_short_rows");
    for (const struct layout *each = layouts; each < layouts + COUNT_OF(layouts); each++) {
        vke_tensor *operand = KEPT(
            vke_tensor_view, kept_whole(each->dtype, SHAPE(each->rows * each->pitch)), 2,
            (int64_t[]){each->rows, each->length}, (int64_t[]){each->pitch, -1}, each->skipped);
        cr_expect(test_reaches_forced_tile("ij->ij; 2 * a", 1, &operand));
        expect_like_reference("ij->ij; 2 * a", 1, &operand, 0);
    }
}

Test(map_rows, many_halves_beside_a_few)
{
    vke_tensor *weights = KEPT(vke_tensor_view, kept_whole(VKE_BF16, SHAPE(40)), 1, (int64_t[]){13},
                               (int64_t[]){-3}, 38);
    vke_tensor *operands[] = {kept_whole(VKE_BF16, SHAPE(81001, 13)), weights};
    cr_expect_eq(test_count_launches("ij,j->ij", 2, operands), 1);
    expect_like_reference("ij,j->ij", 2, operands, 0);
}
