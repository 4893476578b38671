#include "tests/support/reference_numbers.h"

#include "einsum/tensor.h"
#include "runtime/numbers.h"

#include <math.h>
#include <string.h>

struct format format_of(vke_dtype dtype)
{
    static const struct format formats[DTYPE_COUNT] = {[VKE_F16] = {11, -14, 15},
                                                       [VKE_BF16] = {8, -126, 127},
                                                       [VKE_F32] = {24, -126, 127},
                                                       [VKE_F64] = {53, -1022, 1023},
                                                       [VKE_I32] = {31},
                                                       [VKE_I64] = {63},
                                                       [VKE_U8] = {8},
                                                       [VKE_I8] = {7}};
    return formats[dtype_facts[dtype].real];
}

long double random_between(uint64_t *state, long double low, long double high)
{
    long double upper = random_below(state, 1LL << 32), lower = random_below(state, 1LL << 32);
    return low + (high - low) * (upper * 0x1p-32L + lower * 0x1p-64L);
}

long double random_of_any_size(uint64_t *state, vke_dtype dtype)
{
    struct format format = format_of(dtype);
    bool is_integer = dtype_facts[dtype].kind == KIND_INTEGER;
    int least = is_integer ? 0 : format.least_exponent - format.precision + 1;
    int most = is_integer ? format.precision - 1 : format.max_exponent;
    int exponent = least + (int)random_below(state, most - least + 1);
    long double size = ldexpl(random_between(state, 1, 2 - ldexpl(1, -format.precision)), exponent);
    return creall(element_rounded(dtype, random_below(state, 2) ? size : -size));
}

int special_values(vke_dtype dtype, long double values[MAX_SPECIAL_VALUES])
{
    struct format format = format_of(dtype);
    if (dtype_facts[dtype].kind == KIND_INTEGER) {
        long double end = ldexpl(1, format.precision);
        long double whole[] = {0, 1, -1, 2, -3, 65537, end / 2, end - 1, 1 - end, -end};
        memcpy(values, whole, sizeof whole);
        return COUNT_OF(whole);
    }
    long double least = ldexpl(1, format.least_exponent);
    long double largest = ldexpl(2 - ldexpl(2, -format.precision), format.max_exponent);
    long double sizes[] = {0, 1, 0.5L, 2, 3, least, largest, INFINITY};
    int count = 0;
    for (int index = 0; index < COUNT_OF(sizes); index++) {
        values[count++] = sizes[index];
        values[count++] = -sizes[index];
    }
    values[count++] = NAN;
    return count;
}

double error_in_ulp(vke_dtype dtype, long double actual, long double expected)
{
    struct format format = format_of(dtype);
    if (dtype_facts[dtype].kind == KIND_INTEGER)
        return actual == expected ? 0 : INFINITY;
    if (isnan(actual) || isnan(expected))
        return isnan(actual) && isnan(expected) ? 0 : INFINITY;
    if (!signbit(actual) != !signbit(expected))
        return INFINITY;
    long double least_normal = ldexpl(1, format_of(dtype_facts[dtype].compute).least_exponent);
    if (actual == expected || (actual == 0 && fabsl(expected) < least_normal))
        return 0;
    if (isinf(expected) || expected == 0)
        return INFINITY;
    // Rounding treats infinity as the number after the largest.
    long double end = ldexpl(1, format.max_exponent + 1);
    long double distance = fabsl(fminl(fabsl(actual), end) - fminl(fabsl(expected), end));
    int exponent =
        (int)smaller(larger(ilogbl(expected), format.least_exponent), format.max_exponent);
    return (double)ldexpl(distance, format.precision - 1 - exponent);
}

element *einsum_elements(const char *spec, int count, vke_tensor *const operands[])
{
    vke_tensor *result = NULL;
    cr_assert(vke_einsum(spec, count, operands, &result) == VKE_OK, "%s: %s", spec,
              vke_last_error());
    element *values = tensor_elements(result);
    vke_tensor_release(result);
    return values;
}

element *einsum_elements_as(vke_dtype dtype, struct shape shape, const char *spec, int count,
                            vke_tensor *const operands[])
{
    vke_tensor *result = NULL;
    test_require_dtype(dtype);
    MUST(tensor_allocate(test_device(), dtype, shape.rank, shape.extents, &result));
    cr_assert(vke_einsum_into(spec, count, operands, result) == VKE_OK, "%s into %s: %s", spec,
              vke_dtype_name(dtype), vke_last_error());
    element *values = tensor_elements(result);
    vke_tensor_release(result);
    return values;
}

vke_tensor *corner_of(vke_tensor *matrix, int64_t rows, int64_t columns)
{
    vke_tensor *view = NULL;
    MUST(vke_tensor_view(matrix, 2, (int64_t[]){rows, columns}, vke_tensor_strides(matrix), 0,
                         &view));
    return view;
}
