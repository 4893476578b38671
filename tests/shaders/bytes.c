// u8 and i8 are reached through the words that hold them. Whatever the kernel and the alignment,
// each must come from its own place and land in its own, and leave its neighbours as they were.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

#include <stdlib.h>

TestSuite(bytes, .fini = release_kept);

enum { ROWS = 12, UNTOUCHED = 100 };

// Aligned to 16 bytes, to a word but ragged, and to nothing.
static const struct frame {
    int64_t start, columns, pitch;
} windows[] = {{0, 288, 304}, {4, 261, 268}, {3, 262, 265}};

static vke_tensor *view_of(vke_tensor *whole, int64_t rows, const struct frame *window)
{
    return KEPT(vke_tensor_view, whole, 2, (int64_t[]){rows, window->columns},
                (int64_t[]){window->pitch, 1}, window->start);
}

static vke_tensor *any_bytes(vke_dtype dtype, int64_t size)
{
    uint64_t state = (uint64_t)size;
    element *values = calloc((size_t)size, sizeof *values);
    cr_assert_not_null(values);
    for (int64_t index = 0; index < size; index++)
        values[index] = random_below(&state, 256);
    vke_tensor *tensor = keep(tensor_of(dtype, SHAPE(size), values));
    free(values);
    return tensor;
}

static vke_tensor *source_in(vke_dtype dtype, const struct frame *window)
{
    return view_of(any_bytes(dtype, window->start + ROWS * window->pitch), ROWS, window);
}

static void expect_stored(const char *spec, int count, vke_tensor *const operands[],
                          vke_dtype dtype, const struct frame *window)
{
    vke_tensor *whole = kept_full(dtype, SHAPE(window->start + ROWS * window->pitch), UNTOUCHED);
    element *expected = tensor_elements(whole), *inside = reference_einsum(spec, count, operands);
    for (int64_t at = 0; at < ROWS * window->columns; at++)
        expected[window->start + at / window->columns * window->pitch + at % window->columns] =
            smaller(larger((int64_t)creall(inside[at]), dtype_facts[dtype].least),
                    dtype_facts[dtype].greatest);
    MUST(vke_einsum_into(spec, count, operands, view_of(whole, ROWS, window)));
    expect_elements(spec, whole, expected, 0);
    free(inside);
    free(expected);
}

Test(bytes, maps_keep_to_their_views)
{
    test_force_tiled("map");
    for (int index = 0; index < COUNT_OF(windows); index++) {
        const struct frame *window = &windows[index];
        vke_tensor *source = source_in(VKE_U8, window);
        expect_stored("ij->ij", 1, &source, VKE_U8, window);
        expect_stored("ij,->ij; a * b - 150", OPERANDS(source, kept_full(VKE_F32, SCALAR, 1.5)),
                      VKE_I8, window);
    }
}

Test(bytes, are_transposed)
{
    test_force_tiled(test_capabilities()->fast_loads == LOADS_VECTOR ? "permute" : "map");
    vke_tensor *flat = any_bytes(VKE_I8, ROWS * windows[1].columns);
    expect_stored("(ji)->ij; i=12", 1, &flat, VKE_I8, &windows[1]);
}

Test(bytes, are_folded_with_wider_operands)
{
    for (const struct frame *window = windows; window < windows + COUNT_OF(windows); window++) {
        vke_tensor *source = source_in(VKE_I8, window);
        test_force_tiled("rows");
        expect_like_reference("ij,j->i",
                              OPERANDS(source, kept_whole(VKE_F32, SHAPE(window->columns))), 0);
        test_force_tiled("columns");
        expect_like_reference("ij,i->j", OPERANDS(source, kept_whole(VKE_I32, SHAPE(ROWS))), 0);
    }
}

Test(bytes, are_contracted_on_either_side)
{
    test_force_tiled("contract");
    vke_tensor *square = kept_whole(VKE_F32, SHAPE(ROWS, ROWS));
    vke_tensor *operands[] = {square, source_in(VKE_I8, &windows[1])};
    cr_expect(test_reaches_forced_tile("ik,kj->ij", 2, operands));
    expect_stored("ik,kj->ij", 2, operands, VKE_U8, &windows[1]);
    expect_like_reference(
        "ik,jk->ij",
        OPERANDS(source_in(VKE_U8, &windows[2]), kept_whole(VKE_F32, SHAPE(9, windows[2].columns))),
        0);
}

Test(bytes, take_one_byte_each)
{
    enum { SIZE = 1 << 20 };
    vke_device_statistics statistics = {sizeof statistics};
    kept_full(VKE_U8, SHAPE(SIZE), 255);
    MUST(vke_device_get_statistics(test_device(), &statistics));
    cr_expect_eq(statistics.peak_bytes, SIZE);
}
