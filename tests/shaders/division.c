// Quotients and square roots, which must not depend on how well the device's own are rounded. Under
// the profiles, tests/gpu/rough_arithmetic.c makes those as bad as a GPU's may be.
#include "runtime/numbers.h"
#include "tests/support/kept.h"
#include "tests/support/reference_numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 30000 };

TestSuite(division, .fini = release_kept);

static element dividends[SAMPLES], divisors[SAMPLES];

static bool is_normal(vke_dtype dtype, long double value)
{
    struct format format = format_of(dtype);
    return ilogbl(value) >= format.least_exponent && ilogbl(value) <= format.max_exponent;
}

// A normal number of any size, of which only the leading `bits` are set.
static long double with_few_bits(uint64_t *state, vke_dtype dtype, int bits)
{
    struct format format = format_of(dtype);
    int exponents = format.max_exponent - format.least_exponent + 1;
    long double significand = floorl(ldexpl(random_between(state, 1, 2), bits - 1));
    return ldexpl(random_below(state, 2) ? significand : -significand,
                  format.least_exponent + (int)random_below(state, exponents) - (bits - 1));
}

static void expect_quotients(vke_dtype dtype, int count, double limit)
{
    vke_tensor *left = keep(tensor_of(dtype, SHAPE(count), dividends));
    vke_tensor *right = keep(tensor_of(dtype, SHAPE(count), divisors));
    element *actual = einsum_elements("i,i->i; a / b", OPERANDS(left, right));
    for (int index = 0; index < count; index++) {
        long double x = creall(dividends[index]), y = creall(divisors[index]);
        if (error_in_ulp(dtype, creall(actual[index]), x / y) > limit)
            cr_assert_fail("%La / %La is %La in %s", x, y, creall(actual[index]),
                           vke_dtype_name(dtype));
    }
    free(actual);
}

static void check_quotients(vke_dtype dtype)
{
    test_require_dtype(dtype);
    uint64_t state = 1;
    int precision = format_of(dtype).precision;
    for (int index = 0; index < SAMPLES;) {
        int bits = 1 + (int)random_below(&state, precision - 1);
        divisors[index] = with_few_bits(&state, dtype, bits);
        dividends[index] = divisors[index] * with_few_bits(&state, dtype, precision - bits);
        index += is_normal(dtype, creall(dividends[index]));
    }
    expect_quotients(dtype, SAMPLES, 0);

    for (int index = 0; index < SAMPLES; index++) {
        dividends[index] = with_few_bits(&state, dtype, precision);
        divisors[index] = with_few_bits(&state, dtype, precision);
    }
    expect_quotients(dtype, SAMPLES, 1);

    long double specials[MAX_SPECIAL_VALUES];
    int count = special_values(dtype, specials);
    for (int index = 0; index < count * count; index++) {
        dividends[index] = specials[index / count];
        divisors[index] = specials[index % count];
    }
    expect_quotients(dtype, count * count, 1);
}

Test(division, is_exact_or_within_one_unit_in_f32)
{
    check_quotients(VKE_F32);
}

Test(division, is_exact_or_within_one_unit_in_f64)
{
    check_quotients(VKE_F64);
}

Test(division, roots_of_squares_are_exact)
{
    static element roots[SAMPLES], squares[SAMPLES];
    for (vke_dtype dtype = VKE_F32; dtype <= VKE_F64 && test_has_dtype(dtype); dtype++) {
        uint64_t state = 1;
        for (int index = 0; index < SAMPLES;) {
            roots[index] = fabsl(with_few_bits(&state, dtype, format_of(dtype).precision / 2));
            squares[index] = roots[index] * roots[index];
            index += is_normal(dtype, creall(squares[index]));
        }
        vke_tensor *operand = keep(tensor_of(dtype, SHAPE(SAMPLES), squares));
        expect_elements("sqrt", KEPT(vke_einsum, "i->i; sqrt(a)", 1, &operand), roots, 0);
    }
}

Test(division, is_exact_in_folds_and_after_them)
{
    for (vke_dtype dtype = VKE_F32; dtype <= VKE_F64 && test_has_dtype(dtype); dtype++) {
        vke_tensor *ones = kept_full(dtype, SHAPE(41), 1);
        vke_tensor *left = kept_full(dtype, SHAPE(33, 9), 41 * 7);
        vke_tensor *right = kept_full(dtype, SHAPE(9, 35), 41);
        expect_like_reference("i->; mean(a)", 1, &ones, 0);
        expect_like_reference("ik,kj->ij; max(floor(a / b))", OPERANDS(left, right), 0);
        expect_like_reference("ij->ij; softmax[j](a)", OPERANDS(kept_full(dtype, SHAPE(3, 64), 5)),
                              0);
    }
}

Test(division, complex_numbers_reach_the_end_of_the_range)
{
    for (vke_dtype dtype = VKE_C64; dtype <= VKE_C128 && test_has_dtype(dtype); dtype++) {
        long double large = ldexpl(1, format_of(dtype).max_exponent - 2);
        element values[] = {element_of(3 * large, 4 * large), element_of(-6 * large, 4 * large),
                            element_of(7 * large, 1), element_of(large, -7 * large)};
        element others[] = {values[0], values[3], values[1], element_of(4, 4)};
        vke_tensor *left = keep(tensor_of(dtype, SHAPE(4), values));
        vke_tensor *right = keep(tensor_of(dtype, SHAPE(4), others));
        double tolerance = ldexp(4, -format_of(dtype).precision);
        expect_like_reference("i,i->i; a / b", OPERANDS(left, right), tolerance);
        expect_like_reference("i->i; abs(a)", 1, &left, tolerance);
        expect_like_reference("i->i; log(a)", 1, &left, tolerance);
    }
}

// Only Mesa 26 is known to fuse, which the lack of a limit on its loops tells from the others.
static void take_fused_remainders(struct capabilities *capabilities)
{
    capabilities->divides_exactly = false;
    capabilities->fuses_multiply_add |=
        capabilities->has_workers && capabilities->max_loop_trips == INT32_MAX;
}

Test(division, is_as_good_with_remainders_from_a_fused_multiply_add)
{
    test_device_narrow(take_fused_remainders);
    if (!test_capabilities()->fuses_multiply_add)
        cr_skip_test("this device is not known to fuse");
    check_quotients(VKE_F32);
    check_quotients(VKE_F64);
}

static void trust_the_device(struct capabilities *capabilities)
{
    capabilities->divides_exactly = true;
}

Test(division, goes_wrong_under_rough_arithmetic_if_the_device_is_trusted)
{
    const char *preloaded = getenv("LD_PRELOAD");
    if (!preloaded || !strstr(preloaded, "rough_arithmetic"))
        cr_skip_test("the driver's arithmetic is its own");
    test_device_narrow(trust_the_device);
    vke_tensor *operand = kept_full(VKE_F32, SHAPE(1), 49);
    element *quotient = einsum_elements("i->i; a / 7", 1, &operand);
    element *root = einsum_elements("i->i; sqrt(a)", 1, &operand);
    cr_expect(*quotient != 7 && *root != 7);
    free(quotient);
    free(root);
}
