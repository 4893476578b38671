// What the manual promises of numbers beyond single functions: that compilers do not simplify NaN,
// infinities or signed zeros away, that integers are exact, and that long sums are accurate.
#include "runtime/numbers.h"
#include "runtime/text.h"
#include "tests/support/reference_numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Each is tempting to simplify, and is exact for the values that it gets.
static const char *const temptations[][12] = {
    {"a - a", "a != a", "a == a", "a * 0", "a / a", "a < a", "a <= a", "a + 0", "0 - a", "-a + a",
     "-(a - b)", "(a + b) - b"},
    {"(a + b) - (b + a)", "a * b == b * a", "conj(a) - a", "real(a) / a", "imag(a) * b",
     "imag(a) + b", "(a < b) * a", "1 - (a < b)", "abs(a) >= -abs(a)", "--a != a",
     "maximum(a, b) >= a", "a * a >= imag(a)"},
    {"where(a, 1, 2)", "where(a < b, a, b)", "where(a > b, a, b)", "where(a - b, a, b)",
     "a - b < imag(a)", "minimum(a, imag(a))", "maximum(imag(a), a)", "a^0", "a^3", "a^-2",
     "-abs(a)", "floor(-a)"},
};

static void check_temptations(vke_dtype dtype, const char *const formulas[], int count)
{
    static const long double values[] = {0, -0.0L, 2, -0.5L, INFINITY, -INFINITY, NAN};
    enum { VALUES = COUNT_OF(values), PAIRS = VALUES * VALUES };
    static element left[COUNT_OF(temptations[0]) * PAIRS], right[COUNT_OF(left)];
    for (int index = 0; index < count * PAIRS; index++) {
        left[index] = values[index % VALUES];
        right[index] = values[index / VALUES % VALUES];
    }
    vke_tensor *operands[] = {tensor_of(dtype, SHAPE(count, PAIRS), left),
                              tensor_of(dtype, SHAPE(count, PAIRS), right)};
    struct text spec = {0};
    text_format(&spec, "fi,fi->fi; ");
    for (int row = 0; row < count; row++)
        text_format(&spec, "where(index(f) == %d, %s, ", row, formulas[row]);
    text_format(&spec, "a%.*s", count, "))))))))))))");

    element *actual = einsum_elements(spec.data, 2, operands);
    element *expected = reference_einsum(spec.data, 2, operands);
    for (int index = 0; index < count * PAIRS; index++)
        cr_expect(error_in_ulp(dtype, creall(actual[index]), creall(expected[index])) == 0,
                  "%s in %s, for %Lg and %Lg, is %Lg, not %Lg", formulas[index / PAIRS],
                  vke_dtype_name(dtype), creall(left[index]), creall(right[index]),
                  creall(actual[index]), creall(expected[index]));
    free(actual);
    free(expected);
    text_free(&spec);
    vke_tensor_release(operands[0]);
    vke_tensor_release(operands[1]);
}

Test(numbers, special_values_are_not_simplified_away)
{
    for (vke_dtype dtype = VKE_F32; dtype <= VKE_F64; dtype++)
        for (int index = 0; index < COUNT_OF(temptations) && test_has_dtype(dtype); index++)
            check_temptations(dtype, temptations[index], COUNT_OF(temptations[index]));
}

static void expect_values(const char *spec, vke_tensor *operand, const element *expected,
                          double tolerance)
{
    vke_tensor *result = NULL;
    MUST(vke_einsum(spec, 1, &operand, &result));
    expect_elements(spec, result, expected, tolerance);
    vke_tensor_release(result);
}

Test(numbers, i32_wraps)
{
    vke_tensor *ends = tensor_of(VKE_I32, SHAPE(3), (element[]){INT32_MAX, INT32_MIN, 65537});
    expect_values("i->i; a + 1", ends, (element[]){INT32_MIN, INT32_MIN + 1, 65538}, 0);
    expect_values("i->i; a + 1 > a", ends, (element[]){0, 1, 1}, 0);
    expect_values("i->i; abs(a) < 0", ends, (element[]){0, 1, 0}, 0);
    expect_values("i->i; a^2 + -2147483648", ends,
                  (element[]){INT32_MIN + 1, INT32_MIN, INT32_MIN + 131073}, 0);
    expect_values("i->; max(a + 1)", ends, (element[]){65538}, 0);
    expect_values("i->; max(a + 1 + 1)", ends, (element[]){65539}, 0);
    vke_tensor_release(ends);
}

Test(numbers, i64_wraps_and_has_exact_literals)
{
    const long double highest = INT64_MAX, lowest = INT64_MIN;
    vke_tensor *ends = tensor_of(VKE_I64, SHAPE(3), (element[]){highest, lowest, 3});
    expect_values("i->i; a + 9007199254740993", ends,
                  (element[]){lowest + 0x1p53L, lowest + 0x1p53L + 1, 0x1p53L + 4}, 0);
    expect_values("i->i; a == 9223372036854775807", ends, (element[]){1, 0, 0}, 0);
    expect_values("i->i; a == -9223372036854775808", ends, (element[]){0, 1, 0}, 0);
    expect_values("i->i; a^40", ends, (element[]){1, 0, -6289078614652622815}, 0);
    vke_tensor_release(ends);
}

Test(numbers, real_parts_join_complex_ones)
{
    vke_tensor *z = tensor_of(VKE_C64, SHAPE(2), (element[]){element_of(3, 4), element_of(0, -2)});
    expect_values("i->i; a / abs(a) + sqrt(-1) * index(i)", z,
                  (element[]){element_of(0.6L, 0.8L), 0}, 1e-6);
    expect_values("i->i; where(real(a) > 0, imag(a), a^-2)", z, (element[]){4, -0.25L}, 1e-6);
    expect_values("i->; sum(-(abs(a) * a) / 2)", z, (element[]){element_of(-7.5L, -8)}, 1e-6);
    expect_values("i->; mean(real(a * conj(a)))", z, (element[]){14.5L}, 1e-6);
    expect_values("i->; argmin(abs(a))", z, (element[]){1}, 0);
    vke_tensor_release(z);

    // The imaginary zero of a real part takes part in the arithmetic on every driver.
    vke_tensor *endless = tensor_of(VKE_C64, SHAPE(1), (element[]){element_of(2, INFINITY)});
    expect_values("i->i; a * real(a)", endless, (element[]){element_of(NAN, INFINITY)}, 0);
    expect_values("i->i; a * (a == a)", endless, (element[]){element_of(NAN, INFINITY)}, 0);
    vke_tensor_release(endless);
}

Test(numbers, a_quotient_under_a_sum_needs_no_reciprocal)
{
    vke_tensor *huge = tensor_of(VKE_F32, SHAPE(2), (element[]){0x1.8p127L, 49});
    expect_values("i->; sum((index(i) + 1) * a / a)", huge, (element[]){3}, 1e-6);
    vke_tensor_release(huge);
}

static vke_tensor *filled(vke_dtype dtype, int64_t length, const char *spec)
{
    vke_tensor *tensor = NULL;
    MUST(vke_tensor_create(test_device(), dtype, 1, &length, &tensor));
    MUST(vke_einsum_into(spec, 1, &tensor, tensor));
    return tensor;
}

// Each dividend is an eighth more than the one before, and the way of dividing changes along them.
static void expect_exact_remainders(vke_dtype dtype)
{
    enum { COUNT = 400 };
    element dividends[COUNT], expected[COUNT];
    for (int index = 0; index < COUNT; index++) {
        dividends[index] = element_rounded(dtype, powl(1.125L, index));
        expected[index] = fmodl(creall(dividends[index]), creall(element_rounded(dtype, 0.71)));
    }
    vke_tensor *tensor = tensor_of(dtype, SHAPE(COUNT), dividends);
    expect_values("i->i; a % 0.71", tensor, expected, 0);
    vke_tensor_release(tensor);
}

Test(numbers, a_remainder_is_exact_for_a_quotient_of_any_size)
{
    expect_exact_remainders(VKE_F32);
    if (test_capabilities()->float64)
        expect_exact_remainders(VKE_F64);
}

Test(numbers, f16_computes_in_f32)
{
    vke_tensor *ones = filled(VKE_F16, 3000, "i->i; 1");
    expect_values("i->", ones, (element[]){3000}, 0);
    // The intermediate results are far beyond the range of f16.
    expect_values("i->; mean(a * 60000 * sum(a * 60000)) / 3.6e9", ones, (element[]){3000}, 0);
    vke_tensor_release(ones);
}

Test(numbers, a_million_tenths_sum_accurately)
{
    vke_tensor *tenths = filled(VKE_F32, 1000000, "i->i; 0.1");
    expect_values("i->", tenths, (element[]){100000}, 1e-6);
    expect_values("(ij)->j; j=2; 2 * sum(a)", tenths, (element[]){100000, 100000}, 1e-6);
    vke_tensor_release(tenths);
}

Test(numbers, softmax_is_stable)
{
    static const element halves[4096] = {[4094] = 0.5L, [4095] = 0.5L};
    vke_tensor *masked = filled(VKE_F32, 4096, "i->i; where(index(i) < 4094, -inf, 0)");
    expect_values("i->i; softmax[i](a)", masked, halves, 0);
    expect_values("i->i; softmax[i](a + 3e38)", masked, halves, 0);
    expect_values("i->i; softmax[i](a + -3e38)", masked, halves, 0);
    vke_tensor *apart = tensor_of(VKE_F32, SHAPE(3), (element[]){-3e38L, 1000, 1000});
    expect_values("i->; logsumexp(a)", apart, (element[]){1000 + M_LN2l}, 1e-7);
    vke_tensor_release(masked);
    vke_tensor_release(apart);
}

Test(numbers, a_repeated_call_gives_the_same_bits)
{
    static const char *const specs[] = {"(ij),(ij)->j; j=300", "i,i->; logsumexp(a + b)",
                                        "(ik),(kj)->ij; k=30000"};
    vke_tensor *noise = filled(VKE_F32, 300000, "i->i; normal(1)");
    for (int index = 0; index < COUNT_OF(specs); index++) {
        float results[3][300] = {0};
        for (int run = 0; run < COUNT_OF(results); run++) {
            vke_tensor *result = NULL;
            MUST(vke_einsum(specs[index], OPERANDS(noise, noise), &result));
            MUST(vke_tensor_to_host(result, results[run], (size_t)vke_tensor_size(result) * 4));
            vke_tensor_release(result);
            cr_expect_arr_eq(results[run], results[0], sizeof results[0], "%s", specs[index]);
        }
    }
    vke_tensor_release(noise);
}
