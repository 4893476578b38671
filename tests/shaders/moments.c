// var and std where the plain formulas cancel, overflow or vanish.
#include "runtime/numbers.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"
#include "tests/support/reference_numbers.h"

#include <math.h>
#include <stdlib.h>

TestSuite(moments, .fini = release_kept);

enum line { CLOSE, NEIGHBOURS, OUTLIER_FIRST, HUGE, TINY, CONSTANT, LINES };

static long double draw(enum line line, vke_dtype dtype, int64_t index, uint64_t *state)
{
    struct format format = format_of(dtype);
    long double any = random_between(state, -1, 1);
    const long double choices[LINES] = {
        [CLOSE] = 1e4L + (index % 3 > 0),
        [NEIGHBOURS] = ldexpl(1, format.precision - 1) + (index % 3 > 0),
        [OUTLIER_FIRST] = index == 0 ? 1e6L : any,
        [HUGE] = ldexpl(any, format.max_exponent + 1) * 0.99L,
        [TINY] = ldexpl(any, format.least_exponent + 40),
        [CONSTANT] = 0.1L,
    };
    return creall(element_rounded(dtype, choices[line]));
}

// Around the first element, where even the neighbours of f64 have bits to spare.
static long double deviation_of(const element *values, int64_t length)
{
    long double mean = 0, squares = 0;
    for (int64_t index = 0; index < length; index++)
        mean += creall(values[index] - values[0]);
    for (int64_t index = 0; index < length; index++)
        squares += powl(creall(values[index] - values[0]) - mean / length, 2);
    return sqrtl(squares / length);
}

static void check_lines(vke_dtype dtype, int64_t length, bool as_columns)
{
    uint64_t state = 1;
    element *values = calloc((size_t)(LINES * length), sizeof *values);
    cr_assert_not_null(values);
    for (int64_t at = 0; at < LINES * length; at++)
        values[at] = draw((enum line)(at / length), dtype, at % length, &state);
    vke_tensor *lines = keep(tensor_of(dtype, SHAPE(LINES, length), values));
    if (as_columns)
        lines = KEPT(vke_einsum, "ij->ji", 1, &lines);
    element *actual = einsum_elements(as_columns ? "ji->i; std(a)" : "ij->i; std(a)", 1, &lines);
    for (enum line line = 0; line < LINES; line++) {
        // In f32 the mean has 40 bits, 16 more than those in which neighbours agree.
        double limit = line == NEIGHBOURS && dtype == VKE_F32 ? 512 : 8;
        double error =
            error_in_ulp(dtype, creall(actual[line]), deviation_of(values + line * length, length));
        cr_expect(error <= limit, "line %d of %lld in %s is %.1f ulp off", line, (long long)length,
                  vke_dtype_name(dtype), error);
    }
    free(actual);
    free(values);
}

static void check_lengths(vke_dtype dtype)
{
    test_require_dtype(dtype);
    test_force_tiled("rows");
    check_lines(dtype, 3, false);
    check_lines(dtype, 70001, false);
    // On some devices that tile takes one element at a time, and this one a block.
    test_force_tile("rows", 0, 4);
    check_lines(dtype, 3, false);
    check_lines(dtype, 70001, false);
    test_force_tile("columns", 0, 2);
    check_lines(dtype, 1001, true);
}

Test(moments, in_f32)
{
    check_lengths(VKE_F32);
}

Test(moments, in_f64)
{
    check_lengths(VKE_F64);
}

// Each line ends in a short block. The first starts far from the rest, and two have infinities.
Test(moments, of_blocks_in_rows_and_in_columns)
{
    static const char *const ways[][2] = {{"rows", "ij->i,i; mean(a), var(a)"},
                                          {"columns", "ji->i,i; mean(a), var(a)"}};
    vke_tensor *whole = kept_whole(VKE_F32, SHAPE(37, 37));
    vke_tensor *lines = KEPT(vke_einsum,
                             "ij->ij; where(index(j) == 0 and index(i) < 3, where(index(i), inf, "
                             "1e6), where(index(i) == 2 and index(j) == 36, -inf, a))",
                             1, &whole);
    element *expected[] = {reference_einsum("ij->i; mean(a)", 1, &lines),
                           reference_einsum("ij->i; var(a)", 1, &lines)};
    vke_tensor *operands[] = {lines, KEPT(vke_einsum, "ij->ji", 1, &lines)};
    for (int way = 0; way < COUNT_OF(ways); way++) {
        vke_tensor *results[2] = {0};
        test_force_tile(ways[way][0], 0, test_capabilities()->fast_loads == LOADS_UNIFORM ? 8 : 4);
        MUST(vke_einsum_many(ways[way][1], 1, &operands[way], 2, results));
        for (int index = 0; index < 2; index++)
            expect_elements(ways[way][1], keep(results[index]), expected[index], 5e-7);
    }
    free(expected[0]);
    free(expected[1]);
}

// No column here is hard, so where a kernel has a plain way, it keeps to that.
Test(moments, of_ordinary_columns)
{
    test_force_tile("columns", 0, 2);
    vke_tensor *whole = kept_whole(VKE_F32, SHAPE(603, 21));
    expect_like_reference(
        "ji->i; var(a)",
        OPERANDS(KEPT(vke_einsum, "ji->ji; a / 7 + 1e4 * index(i) + index(j) / 100", 1, &whole)),
        5e-7);
}

// One column is far from 0, and the others have an infinity, both of them or NaN.
Test(moments, give_their_mean_down_long_columns)
{
    vke_tensor *columns =
        KEPT(vke_einsum,
             "nc->nc; where(index(n) == 7 and index(c) > 1, where(index(c) == 4, nan, inf),"
             " where(index(n) == 9000 and index(c) == 3, -inf, a + 1e4 * index(c)))",
             OPERANDS(kept_whole(VKE_F32, SHAPE(33000, 5))));
    expect_like_reference("nc->c; mean[n](a) + where(index(c) < 2, std[n](a), 0)", 1, &columns,
                          5e-7);
}

Test(moments, of_f64_in_the_contraction_kernel)
{
    test_require_dtype(VKE_F64);
    test_force_tiled("contract");
    expect_like_reference(
        "ik,jk->ij; var(a * b)",
        OPERANDS(kept_whole(VKE_F64, SHAPE(9, 7)), kept_whole(VKE_F64, SHAPE(10, 7))), 4e-15);
}
