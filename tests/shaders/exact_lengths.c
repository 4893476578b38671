// On current lavapipe a large step has code for the exact end of its rows or its depth.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"

TestSuite(exact_lengths, .fini = release_kept);

static void require_uniform_loads(void)
{
    if (test_capabilities()->fast_loads != LOADS_UNIFORM)
        cr_skip_test("only the kernels with uniform loads have such code");
}

// A tail alone, ragged or not; after one block; after several; and after so many that they are
// grouped.
static const int64_t lengths[] = {49, 96, 198, 1001, 4120};

static vke_tensor *many_rows(int64_t length)
{
    return kept_whole(VKE_F32, SHAPE((1 << 18) / length + 1, length));
}

Test(exact_lengths, rows_are_folded_to_their_end)
{
    static const char *const specs[] = {"ij->i; logsumexp(a)", "ij->i; var(a)"};
    require_uniform_loads();
    test_force_tile("rows", 0, 16);
    for (int index = 0; index < COUNT_OF(lengths) - 1; index++) {
        vke_tensor *rows = many_rows(lengths[index]);
        for (int spec = 0; spec < COUNT_OF(specs); spec++) {
            cr_expect(test_sets_macro("TAIL", specs[spec], 1, &rows));
            expect_like_reference(specs[spec], 1, &rows, 5e-7);
        }
    }
}

// The reference would fold a row anew for each of its elements, so it is asked for the sums alone.
Test(exact_lengths, rows_are_written_to_their_end_and_no_further)
{
    const char *spec = "ij->ij; 3 * a - sum[j](a)";
    require_uniform_loads();
    test_force_tile("rows", 0, 16);
    for (int index = 0; index < COUNT_OF(lengths); index++) {
        vke_tensor *rows = many_rows(lengths[index]);
        element *expected = tensor_elements(rows), *sums = reference_einsum("ij->i", 1, &rows);
        for (int64_t at = 0; at < vke_tensor_shape(rows)[0] * lengths[index]; at++)
            expected[at] = 3 * expected[at] - sums[at / lengths[index]];
        cr_expect(test_sets_macro("TAIL", spec, 1, &rows));
        cr_expect_eq(test_sets_macro("PAIRS_ODD_ROWS", spec, 1, &rows), lengths[index] % 2 == 1);
        MUST(vke_einsum_into(spec, 1, &rows, rows));
        expect_elements(spec, rows, expected, 0);
        free(expected);
        free(sums);
    }
}

// Every other row starts within a word, and the weights are then read from within one too.
Test(exact_lengths, odd_rows_of_halves)
{
    const char *spec = "ij,j->ij; a - max[j](a) + b";
    require_uniform_loads();
    test_force_tile("rows", 0, 16);
    vke_tensor *operands[] = {kept_whole(VKE_BF16, SHAPE(13801, 19)),
                              kept_whole(VKE_BF16, SHAPE(19))};
    cr_expect(test_sets_macro("PAIRS_ODD_ROWS", spec, 2, operands));
    expect_like_reference(spec, 2, operands, 0);
}

// The product is too large for the reference, which checks a weighted sum of each of its rows.
static void check_product(const char *macro, struct shape left_shape, struct shape right_shape)
{
    const char *spec = "ikl,klj->ij";
    vke_tensor *left = kept_whole(VKE_F32, left_shape), *right = kept_whole(VKE_F32, right_shape);
    vke_tensor *weights = kept_counting(VKE_F32, SHAPE(right_shape.extents[2]), 1);
    // With this the depth's two axes cannot be merged.
    left = KEPT(vke_einsum_view, "kil->ikl", KEPT(vke_einsum, "ikl->kil", 1, &left));
    cr_expect(test_sets_macro(macro, spec, OPERANDS(left, right)));
    vke_tensor *weighed = KEPT(reference_tensor, "klj,j->kl", OPERANDS(right, weights), VKE_F32);
    element *expected = reference_einsum("ikl,kl->i", OPERANDS(left, weighed));
    vke_tensor *product = KEPT(vke_einsum, spec, OPERANDS(left, right));
    expect_elements(macro, KEPT(reference_tensor, "ij,j->i", OPERANDS(product, weights), VKE_F32),
                    expected, 0);
    free(expected);
}

Test(exact_lengths, a_depth_is_one_block_or_has_a_head)
{
    require_uniform_loads();
    test_force_tile("contract_uniform", 6, 2);
    check_product("ONE_BLOCK", SHAPE(2303, 1, 49), SHAPE(1, 49, 301));
    check_product("DEPTH_HEAD", SHAPE(1503, 1, 77), SHAPE(1, 77, 301));
    check_product("DEPTH_HEAD", SHAPE(803, 2, 77), SHAPE(2, 77, 301));
}
