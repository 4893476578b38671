// Walks the table of reductions: each row in each dtype, through the tiled kernels and split folds.
#include "runtime/numbers.h"
#include "runtime/text.h"
#include "tests/support/forced.h"
#include "tests/support/kept.h"
#include "tests/support/reference.h"
#include "tests/support/reference_numbers.h"

#include <math.h>
#include <stdlib.h>

// What is folded: each is one line of a matrix. Integers have their extremes for the infinities.
enum line {
    LINE_RANDOM,
    LINE_NEGATIVE, // padding with zero would show in these two
    LINE_POSITIVE,
    LINE_ALL_TIED,
    LINE_TWO_NANS,
    LINE_NAN_LAST,
    LINE_ALL_NAN,
    LINE_INFINITY_LAST,
    LINE_BOTH_INFINITIES,
    LINE_MOSTLY_LOWEST,
    LINE_ALL_LOWEST,
    LINE_ALL_HIGHEST,
    LINE_COUNT,
};

struct trial {
    enum reduction_id reduction;
    vke_dtype dtype;
    bool folds_columns;
    uint64_t state;
};

// Sums and products of these are exact in any order, and products stay within the range of f16.
static element draw_ordinary(struct trial *trial, int64_t length)
{
    long double real = random_below(&trial->state, 31) + 1;
    long double imaginary = random_below(&trial->state, 7) - 3;
    if (trial->reduction != REDUCTION_PROD)
        return element_of(dtype_facts[trial->dtype].kind == KIND_INTEGER ? real : real / 8,
                          imaginary);
    if (dtype_facts[trial->dtype].kind == KIND_INTEGER)
        return 2 * real - 1;
    if (random_below(&trial->state, length) < 2)
        return element_of(1.5L, imaginary / 2);
    return dtype_facts[trial->dtype].kind == KIND_COMPLEX && imaginary > 0 ? element_of(0, 1) : 1;
}

static element draw(struct trial *trial, enum line line, int64_t index, int64_t length)
{
    enum number_kind kind = dtype_facts[trial->dtype].kind;
    long double end = ldexpl(1, format_of(trial->dtype).precision);
    element undefined = kind == KIND_INTEGER ? 0 : NAN;
    element highest = kind == KIND_INTEGER ? end - 1 : INFINITY;
    element lowest = kind == KIND_INTEGER ? -end : -INFINITY;
    // An infinite complex product depends on the order of its factors.
    if (kind == KIND_COMPLEX && trial->reduction == REDUCTION_PROD)
        highest = lowest = undefined;
    element positive = draw_ordinary(trial, length);
    element any = random_below(&trial->state, 2) ? positive : -positive;
    bool is_early = index == length / 3, is_late = index == length * 3 / 4;
    bool is_last = index == length - 1;
    const element choices[LINE_COUNT] = {
        [LINE_RANDOM] = any,
        [LINE_NEGATIVE] = -positive,
        [LINE_POSITIVE] = positive,
        [LINE_ALL_TIED] = -1,
        [LINE_TWO_NANS] = is_early || is_late ? undefined : any,
        [LINE_NAN_LAST] = is_last    ? undefined
                          : is_early ? highest
                                     : any,
        [LINE_ALL_NAN] = undefined,
        [LINE_INFINITY_LAST] = is_last ? highest : any,
        [LINE_BOTH_INFINITIES] = is_early  ? highest
                                 : is_late ? lowest
                                           : any,
        [LINE_MOSTLY_LOWEST] = is_late || is_last ? any : lowest,
        [LINE_ALL_LOWEST] = lowest,
        [LINE_ALL_HIGHEST] = highest,
    };
    return choices[line];
}

// A view whose rows all start aligned, with NaN or an outlier in what lies beyond its edges.
static vke_tensor *make_lines(struct trial *trial, int64_t length)
{
    int64_t rows = trial->folds_columns ? length : LINE_COUNT;
    int64_t columns = trial->folds_columns ? LINE_COUNT : length, pitch = round_up(columns + 1, 8);
    element *values = calloc((size_t)((rows + 1) * pitch), sizeof *values);
    cr_assert_not_null(values);
    for (int64_t at = 0; at < (rows + 1) * pitch; at++) {
        int64_t row = at / pitch, column = at % pitch;
        if (row == rows || column >= columns)
            values[at] = dtype_facts[trial->dtype].kind == KIND_INTEGER ? (at % 2 ? 99 : -99) : NAN;
        else
            values[at] = draw(trial, (enum line)(trial->folds_columns ? column : row),
                              trial->folds_columns ? row : column, length);
    }
    vke_tensor *whole = tensor_of(trial->dtype, SHAPE(rows + 1, pitch), values);
    vke_tensor *lines = corner_of(whole, rows, columns);
    vke_tensor_release(whole);
    free(values);
    return lines;
}

// Each result, relative to itself. The reference would take quadratic time over a softmax, so
// it is asked for the logsumexp.
static void check_softmax(const char *spec, vke_tensor *lines, const struct trial *trial)
{
    vke_dtype dtype = trial->dtype;
    bool folds_columns = trial->folds_columns;
    element *totals =
        reference_einsum(folds_columns ? "ij->j; logsumexp(a)" : "ij->i; logsumexp(a)", 1, &lines);
    element *values = tensor_elements(lines), *actual = einsum_elements(spec, 1, &lines);
    int64_t columns = vke_tensor_shape(lines)[1];
    for (int64_t at = 0; at < vke_tensor_size(lines); at++) {
        long double expected =
            creall(values[at]) - creall(totals[folds_columns ? at % columns : at / columns]);
        expected = trial->reduction == REDUCTION_SOFTMAX ? expl(expected) : expected;
        if (error_in_ulp(dtype, creall(actual[at]), expected) >
            (dtype == dtype_facts[dtype].compute ? 16 : 0.51)) {
            cr_expect_fail("%s in %s, with %lld columns: element %lld is %Lg, not %Lg", spec,
                           vke_dtype_name(dtype), (long long)columns, (long long)at,
                           creall(actual[at]), expected);
            break;
        }
    }
    free(totals);
    free(values);
    free(actual);
}

// Only a division or an exponential may be inexact.
static double tolerance_of(const struct trial *trial)
{
    enum reduction_form form = reductions[trial->reduction].form;
    double steps = trial->dtype == dtype_facts[trial->dtype].compute ? 8 : 2;
    return form == FORM_PLAIN || form == FORM_RANKED
               ? 0
               : ldexp(steps, -format_of(trial->dtype).precision);
}

static void check_length(struct trial *trial, int64_t length)
{
    const struct reduction *row = &reductions[trial->reduction];
    const char *kept = trial->folds_columns ? "j" : "i", *folded = trial->folds_columns ? "i" : "j";
    struct text spec = {0};
    text_format(&spec, "ij->%s; %s[%s](a)", row->form == FORM_NORMALISED ? "ij" : kept, row->name,
                folded);
    vke_tensor *lines = make_lines(trial, length), *result = NULL;
    if (length > 1)
        cr_expect(test_reaches_forced_tile(spec.data, 1, &lines), "%s in %s missed its kernel",
                  spec.data, vke_dtype_name(trial->dtype));
    if (length == 0 && row->form == FORM_RANKED)
        cr_expect_eq(vke_einsum(spec.data, 1, &lines, &result), VKE_ERROR_SHAPE);
    else if (row->form == FORM_NORMALISED)
        check_softmax(spec.data, lines, trial);
    else
        expect_like_reference(spec.data, 1, &lines, tolerance_of(trial));
    vke_tensor_release(lines);
    text_free(&spec);
}

// The lengths and the 16-bit dtypes try the kernels rather than the folds, and each costs a shader.
// So the rows after softmax get just a ragged length and a long one, in the types that they compute
// in.
static bool is_worth_a_shader(const struct trial *trial, int64_t length)
{
    return trial->reduction <= REDUCTION_SOFTMAX ||
           (trial->dtype == dtype_facts[trial->dtype].compute &&
            (length == 0 || length > 513 || (length == 513 && !trial->folds_columns)));
}

static void check_reductions(vke_dtype dtype, bool folds_columns, const int64_t *lengths, int count)
{
    test_force_tiled(folds_columns ? "columns" : "rows");
    for (enum reduction_id reduction = 0; reduction < REDUCTION_COUNT; reduction++) {
        struct trial trial = {reduction, dtype, folds_columns, reduction};
        for (int index = 0; index < count; index++)
            if (reductions[reduction].kinds & dtype_facts[dtype].kind &&
                is_worth_a_shader(&trial, lengths[index]))
                check_length(&trial, lengths[index]);
    }
}

TEST_EACH_DTYPE(reductions, along_rows)
{
    static const int64_t lengths[] = {0,  1,  2,  3,   4,   5,   7,   8,   9,   31,  32,
                                      33, 63, 65, 127, 128, 129, 255, 257, 511, 512, 513};
    if (getenv("VKE_TEST_SUBGROUP_SIZE") && dtype != VKE_F32 && dtype != VKE_C64)
        cr_skip_test("other subgroup sizes take one dtype of one word, and one of two");
    check_reductions(dtype, false, lengths, COUNT_OF(lengths));
}

// The longest of these are split, so partial results of each kind are stored and combined.
static void check_columns(vke_dtype dtype)
{
    static const int64_t lengths[] = {2, 3, 15, 16, 17, 33, 511, 512, 513, 1100};
    check_reductions(dtype, true, lengths, COUNT_OF(lengths));
}

Test(reductions, down_columns_in_f32)
{
    check_columns(VKE_F32);
}

Test(reductions, down_columns_in_f64)
{
    check_columns(VKE_F64);
}

Test(reductions, down_columns_in_integers)
{
    check_columns(VKE_I32);
    check_columns(VKE_I64);
}

// Those find the peak of several elements before any exponential. Short rows are their columns too.
Test(reductions, exponentials_in_the_unrolled_tiles_for_columns)
{
    test_force_tiled("columns");
    const struct kernel *kernel = test_device()->kernel_options.forced.kernel;
    for (const struct tile *tile = kernel->tiles; tile < kernel->tiles + kernel->tile_count;
         tile++) {
        if (tile->depth <= 2 || tile->bytes != 0)
            continue;
        test_force_kernel(kernel, tile);
        check_length(&(struct trial){REDUCTION_LOGSUMEXP, VKE_F32, true, 1}, 27);
        if (test_has_dtype(VKE_F64) && tile->run <= 4) // longer runs are too much code in it
            check_length(&(struct trial){REDUCTION_LOGSUMEXP, VKE_F64, false, 2}, 7);
    }
}

// The last run of each row overhangs, and the last trip of the fold too.
Test(reductions, the_longest_runs_of_narrow_columns, .fini = release_kept)
{
    if (test_capabilities()->fast_loads != LOADS_UNIFORM || test_capabilities()->subgroup_size > 8)
        cr_skip_test("only vectors of up to 8 lanes have such runs");
    test_force_tile("columns", 0, 64);
    vke_tensor *operands[] = {kept_whole(VKE_F32, SHAPE(11)),
                              kept_whole(VKE_BF16, SHAPE(11, 1101))};
    cr_expect(test_reaches_forced_tile("k,kj->j", 2, operands));
    expect_like_reference("k,kj->j", 2, operands, 0);
    operands[1] = kept_whole(VKE_F32, SHAPE(11, 1101));
    cr_expect_not(test_reaches_forced_tile("k,kj->j", 2, operands));
}

static void follow_many_pages(struct capabilities *capabilities)
{
    capabilities->followed_pages = 64;
}

Test(reductions, the_longest_runs_of_texels_in_a_large_matrix, .fini = release_kept)
{
    test_device_narrow(follow_many_pages);
    if (test_capabilities()->fast_loads != LOADS_TEXEL)
        cr_skip_test("this device reads no texels");
    test_force_tile("columns", 0, 32);
    vke_tensor *large = kept_whole(VKE_F32, SHAPE(301, 7001)),
               *small = kept_whole(VKE_F32, SHAPE(301, 701));
    cr_expect_not(test_reaches_forced_tile("ij->j", OPERANDS(small)));
    cr_expect(test_reaches_forced_tile("ij->j", OPERANDS(large)));
    expect_like_reference("ij->j", OPERANDS(large), 0);
}

Test(reductions, long_rows_are_split)
{
    check_reductions(VKE_F32, false, (int64_t[]){17001}, 1);
}

// A position is a third input, which these kernels do not take, and softmax folds as logsumexp
// does.
Test(reductions, in_the_contraction_kernel)
{
    static const int64_t depths[] = {2, 7, 8, 9, 33};
    test_force_tiled("contract");
    for (enum reduction_id reduction = 0; reduction < REDUCTION_COUNT; reduction++) {
        const struct reduction *row = &reductions[reduction];
        if (row->form == FORM_RANKED || row->form == FORM_NORMALISED || row->form == FORM_CENTRED ||
            reduction == REDUCTION_NANMEAN)
            continue;
        struct trial trial = {reduction, VKE_F32, false, reduction};
        struct text spec = {0};
        text_format(&spec, "ik,jk->ij; %s(a %s b)", row->name,
                    row->distributes_over == FUNCTION_ADD ? "+" : "*");
        for (int index = reduction > REDUCTION_SOFTMAX ? COUNT_OF(depths) - 1 : 0;
             index < COUNT_OF(depths); index++) {
            vke_tensor *operands[] = {make_lines(&trial, depths[index]),
                                      make_lines(&trial, depths[index])};
            cr_expect(test_reaches_forced_tile(spec.data, 2, operands), "%s", spec.data);
            expect_like_reference(spec.data, 2, operands, tolerance_of(&trial));
            vke_tensor_release(operands[0]);
            vke_tensor_release(operands[1]);
        }
        text_free(&spec);
    }
}
