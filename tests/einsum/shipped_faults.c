// Faults that other einsum engines have shipped, each with its neighbours. large.c has the sizes
// that exceed workgroup limits.
#include "runtime/numbers.h"
#include "runtime/text.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"
#include "tests/support/vectors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

TestSuite(shipped_faults, .fini = release_kept);

static vke_tensor *counting(struct shape shape)
{
    return kept_counting(VKE_F32, shape, 1);
}

static void expect_result(const char *spec, int count, vke_tensor *const operands[],
                          struct shape shape, const element *expected)
{
    vke_tensor *result = KEPT(vke_einsum, spec, count, operands);
    expect_shape(result, shape);
    expect_elements(spec, result, expected, 0);
}

static void expect_filled(const vke_tensor *tensor, element value)
{
    element *values = tensor_elements(tensor);
    for (int64_t index = 0; index < vke_tensor_size(tensor); index++)
        cr_assert(values[index] == value, "element %lld is %Lg, not %Lg", (long long)index,
                  creall(values[index]), creall(value));
    free(values);
}

Test(shipped_faults, labels_and_ellipses_broadcast_and_sum)
{
    vke_tensor *tall = counting(SHAPE(4, 3)), *row = counting(SHAPE(1, 3));
    vke_tensor *column = counting(SHAPE(4, 1)), *cube = counting(SHAPE(2, 3, 4));
    expect_result("t...i,ti->t...", OPERANDS(tall, row), SHAPE(4), (element[]){14, 32, 50, 68});
    expect_result("t...i,ti->t...", OPERANDS(row, tall), SHAPE(4), (element[]){14, 32, 50, 68});
    // A folded label that broadcasts counts its one element for each of the other's.
    expect_result("ti,ti->t", OPERANDS(column, row), SHAPE(4), (element[]){6, 12, 18, 24});
    expect_result("ti,ti->", OPERANDS(column, row), SCALAR, (element[]){60});

    expect_result("i...->i", 1, &cube, SHAPE(2), (element[]){78, 222});
    expect_result("...k->k", 1, &cube, SHAPE(4), (element[]){66, 72, 78, 84});
    expect_result("...->", 1, &cube, SCALAR, (element[]){300});
    expect_result("...,...->", OPERANDS(column, row), SCALAR, (element[]){60});
}

Test(shipped_faults, an_implicit_output_is_sorted_by_code_point)
{
    vke_tensor *matrix = counting(SHAPE(2, 3));
    static const char *const transposing[] = {"aB", "aZ", "aA", "ba", "éz", "βα", "𝛼字"};
    for (int index = 0; index < COUNT_OF(transposing); index++)
        expect_result(transposing[index], 1, &matrix, SHAPE(3, 2), (element[]){1, 4, 2, 5, 3, 6});
    expect_result("Ba", 1, &matrix, SHAPE(2, 3), (element[]){1, 2, 3, 4, 5, 6});
    expect_result("a...", 1, &matrix, SHAPE(3, 2), (element[]){1, 4, 2, 5, 3, 6});
}

Test(shipped_faults, every_use_of_a_repeated_label_is_checked)
{
    vke_tensor *operands[] = {counting(SHAPE(2, 2, 3, 4, 5)), counting(SHAPE(2, 3, 4))};
    expect_refusal("aabcb,abc", vke_einsum("aabcb,abc", 2, operands, next_kept()), VKE_ERROR_SHAPE,
                   "label 'b' is repeated in operand 0 with different sizes, 3 and 5", 4, 5);
    expect_refusal("a third use", vke_einsum("aaabc", 1, operands, next_kept()), VKE_ERROR_SHAPE,
                   "2 and 3", 2, 3);
    // A diagonal does not broadcast, even where the label has already been seen.
    expect_refusal(
        "a unit axis",
        vke_einsum("i,ii", OPERANDS(counting(SHAPE(3)), counting(SHAPE(1, 3))), next_kept()),
        VKE_ERROR_SHAPE, "1 and 3", 3, 4);
}

Test(shipped_faults, any_axis_may_be_empty)
{
    for (int empty = 1; empty < 8; empty++) {
        int64_t a = empty & 4 ? 0 : 2, b = empty & 2 ? 0 : 3, c = empty & 1 ? 0 : 4;
        vke_tensor *operands[] = {counting(SHAPE(a, b, c)), counting(SHAPE(a)), counting(SHAPE(b))};
        expect_result("abc,a,b->c", 3, operands, SHAPE(c), (element[4]){0});
        expect_result("abc,a,b->", 3, operands, SCALAR, (element[]){0});
        expect_result("abc,a,b->(cb)a", 3, operands, SHAPE(c * b, a), NULL);
    }
}

Test(shipped_faults, long_chains_keep_every_factor)
{
    enum { LINKS = 40 };
    vke_tensor *operands[LINKS];
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNO";
    for (vke_dtype dtype = VKE_BF16; dtype <= VKE_I64; dtype++) {
        if (!test_has_dtype(dtype))
            continue;
        struct text spec = {0};
        for (int link = 0; link < LINKS; link++) {
            operands[link] = kept_full(dtype, SHAPE(2, 2), 1);
            text_format(&spec, "%s%.2s", link > 0 ? "," : "", letters + link);
        }
        // The product wraps in i32.
        expect_filled(KEPT(vke_einsum, spec.data, LINKS, operands), dtype == VKE_I32 ? 0 : 0x1p39);
        text_free(&spec);
    }
}

// 131072 is beyond f16, and counting in f16 stalls at 2048 and in bf16 at 256.
Test(shipped_faults, halves_accumulate_in_f32)
{
    for (vke_dtype dtype = VKE_F16; dtype <= VKE_BF16; dtype++) {
        vke_tensor *left = kept_full(dtype, SHAPE(16, 32), 64);
        vke_tensor *right = kept_full(dtype, SHAPE(32, 16), 64);
        vke_tensor *wide = kept_full(VKE_F32, SHAPE(16, 16), 0);
        MUST(vke_einsum_into("ik,kj->ij", OPERANDS(left, right), wide));
        expect_filled(wide, 131072);
        vke_tensor *small = kept_full(dtype, SHAPE(16, 16), 1.0 / 1024);
        expect_filled(KEPT(vke_einsum, "ik,kj,jl->il", OPERANDS(left, right, small)), 2048);
        expect_filled(KEPT(vke_einsum, "i->", OPERANDS(kept_full(dtype, SHAPE(8192), 1))), 8192);
    }
}

Test(shipped_faults, one_tensor_may_be_every_operand)
{
    vke_tensor *square = counting(SHAPE(2, 2));
    expect_result("ik,kj->ij", OPERANDS(square, square), SHAPE(2, 2), (element[]){7, 10, 15, 22});
    expect_result("ik,jk->ij", OPERANDS(square, square), SHAPE(2, 2), (element[]){5, 11, 11, 25});
    expect_result("ij,ji->ij; a - b", OPERANDS(square, square), SHAPE(2, 2),
                  (element[]){0, -1, 1, 0});
    expect_result("ii,jj,ij->", OPERANDS(square, square, square), SCALAR, (element[]){85});
}

// Windows on one block of memory. Each is the target in turn, with each as the operands.
Test(shipped_faults, a_target_may_overlap_its_operands_under_any_layout)
{
    enum { SIDE = 37, AREA = SIDE * SIDE };
    static const struct {
        int64_t strides[2], offset;
    } windows[] = {
        {{SIDE, 1}, 0},          {{1, SIDE}, 0},     {{SIDE, 1}, 1},
        {{-SIDE, -1}, AREA - 1}, {{2 * SIDE, 2}, 0}, {{SIDE, 1}, AREA - 1},
    };
    static const char *const specs[] = {"ij,ij->ij; a + b", "ij,ji->ij; a - 2 * b", "ik,kj->ij",
                                        "ij,ij->ij; a - max[i](b)"};
    uint64_t state = 1;
    for (int trial = 0; trial < COUNT_OF(specs) * COUNT_OF(windows) * COUNT_OF(windows); trial++) {
        const char *spec = specs[trial % COUNT_OF(specs)];
        int pair = trial / COUNT_OF(specs);
        vke_tensor *block = keep(small_whole_tensor(VKE_F32, SHAPE(2 * AREA), &state)), *views[2];
        for (int view = 0; view < 2; view++, pair /= COUNT_OF(windows))
            views[view] = KEPT(vke_tensor_view, block, 2, (int64_t[]){SIDE, SIDE},
                               windows[pair % COUNT_OF(windows)].strides,
                               windows[pair % COUNT_OF(windows)].offset);
        // A fresh result overlaps nothing.
        element *expected = tensor_elements(KEPT(vke_einsum, spec, OPERANDS(views[0], views[0])));
        MUST(vke_einsum_into(spec, OPERANDS(views[0], views[0]), views[1]));
        expect_elements(spec, views[1], expected, 0);
        free(expected);
        release_kept();
    }
}

// Ones, with an infinity in the last corner, inside a frame of NaN.
static vke_tensor *framed(int64_t rows, int64_t columns)
{
    vke_tensor *frame = kept_full(VKE_F32, SHAPE(rows + 2, columns + 8), NAN);
    vke_tensor *inner = KEPT(vke_tensor_view, frame, 2, (int64_t[]){rows, columns},
                             (int64_t[]){columns + 8, 1}, columns + 12);
    MUST(vke_einsum_into("ij->ij; where((index(i) == size(i) - 1) * (index(j) == size(j) - 1), "
                         "inf, 1)",
                         1, &inner, inner));
    return inner;
}

// Zero padding times an infinity, or anything times a neighbour, would give NaN.
Test(shipped_faults, padding_adds_no_nan_beside_an_infinity)
{
    vke_tensor *operands[] = {framed(35, 67), framed(67, 37)};
    test_force_tiled("contract");
    cr_expect(test_reaches_forced_tile("ik,kj->ij", 2, operands));
    expect_like_reference("ik,kj->ij", 2, operands, 0);
    expect_like_reference("ik,kj->ij; min(a + b)", 2, operands, 0);
    test_force_tiled("rows");
    expect_like_reference("ik,ik->i", OPERANDS(operands[0], operands[0]), 0);
    test_force_tiled("columns");
    expect_like_reference("ik,ik->k", OPERANDS(operands[0], operands[0]), 0);
}

static void expect_same_bits(const vke_tensor *first, const vke_tensor *second)
{
    float one[24], other[24];
    MUST(vke_tensor_to_host(first, one, sizeof one));
    MUST(vke_tensor_to_host(second, other, sizeof other));
    cr_expect_arr_eq(one, other, sizeof one);
}

Test(shipped_faults, the_first_call_and_the_cached_call_agree)
{
    vke_tensor *left = KEPT(vke_einsum, "ij->ij; sin(a)", OPERANDS(counting(SHAPE(4, 3001))));
    vke_tensor *right = KEPT(vke_einsum, "ij->ij; sin(a)", OPERANDS(counting(SHAPE(3001, 6))));
    vke_tensor *first = KEPT(vke_einsum, "ik,kj->ij", OPERANDS(left, right));
    expect_same_bits(first, KEPT(vke_einsum, "ik,kj->ij", OPERANDS(left, right)));
    // Nothing may be left over from the call before, in the target or in scratch memory.
    vke_tensor *target = kept_full(VKE_F32, SHAPE(4, 6), NAN);
    for (int call = 0; call < 2; call++) {
        MUST(vke_einsum_into("ik,kj->ij", OPERANDS(left, right), target));
        expect_same_bits(first, target);
    }
}

// Each call differs from one before it in one respect only.
Test(shipped_faults, a_cached_call_serves_only_its_own_kind)
{
    vke_tensor *block = counting(SHAPE(32));
    static const struct {
        int64_t shape[2], strides[2], offset;
    } views[] = {{{3, 3}, {3, 1}, 0}, {{3, 3}, {1, 3}, 0}, {{3, 3}, {3, 1}, 1}, {{3, 3}, {3, 1}, 4},
                 {{3, 2}, {3, 1}, 0}, {{3, 3}, {0, 1}, 0}, {{3, 3}, {3, -1}, 4}};
    for (int index = 0; index < COUNT_OF(views); index++) {
        vke_tensor *view = KEPT(vke_tensor_view, block, 2, views[index].shape, views[index].strides,
                                views[index].offset);
        expect_like_reference("ij->i; sum(a) * 2", 1, &view, 0);
        expect_like_reference("ij->i; sum(a) * 3", 1, &view, 0);
    }
    expect_like_reference("ij->i; sum(a) * 2", OPERANDS(kept_counting(VKE_I32, SHAPE(3, 3), 1)), 0);
}
