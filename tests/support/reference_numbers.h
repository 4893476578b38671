// Numbers that are hard to get right, and comparisons that are stricter than a tolerance.
#pragma once

#include "tests/support/reference.h"

#include <criterion/parameterized.h>

static inline element element_of(long double real, long double imaginary)
{
    return __builtin_complex(real, imaginary);
}

// What a dtype's real part can hold. Integers have only `precision`, which leaves out their sign.
struct format {
    int precision;                    // bits of the significand
    int least_exponent, max_exponent; // of the normal numbers
};

struct format format_of(vke_dtype dtype);

// Seeded, with 64 random bits.
long double random_between(uint64_t *state, long double low, long double high);
// Of either sign, with every exponent equally likely. A floating-point one may be subnormal.
long double random_of_any_size(uint64_t *state, vke_dtype dtype);

// Zeros, ones, the ends of the range, and where there are any, infinities and NaN. None is complex
// or subnormal. Returns how many it wrote.
enum { MAX_SPECIAL_VALUES = 24 };
int special_values(vke_dtype dtype, long double values[MAX_SPECIAL_VALUES]);

// The error in units of the last place of the dtype. It is infinite for a wrong NaN, infinity or
// sign of zero. A device may flush what would be subnormal in the type that it computes in.
double error_in_ulp(vke_dtype dtype, long double actual, long double expected);

// The row-major result of a spec that must succeed. The caller frees it.
element *einsum_elements(const char *spec, int count, vke_tensor *const operands[]);
// The same for a spec that is written into a new tensor of this dtype and shape.
element *einsum_elements_as(vke_dtype dtype, struct shape shape, const char *spec, int count,
                            vke_tensor *const operands[]);

// The first `rows` × `columns` of a matrix, as a view.
vke_tensor *corner_of(vke_tensor *matrix, int64_t rows, int64_t columns);

// Declares a test whose body runs once for each `dtype` but the bytes, and is skipped for those
// that the device lacks.
#define TEST_EACH_DTYPE(suite, name)                                                               \
    static void suite##_##name##_in(vke_dtype dtype);                                              \
    ParameterizedTestParameters(suite, name)                                                       \
    {                                                                                              \
        static vke_dtype all[] = {VKE_F16, VKE_BF16, VKE_F32, VKE_F64,                             \
                                  VKE_I32, VKE_I64,  VKE_C64, VKE_C128};                           \
        return cr_make_param_array(vke_dtype, all, sizeof all / sizeof *all);                      \
    }                                                                                              \
    ParameterizedTest(const vke_dtype *dtype, suite, name)                                         \
    {                                                                                              \
        test_require_dtype(*dtype);                                                                \
        suite##_##name##_in(*dtype);                                                               \
    }                                                                                              \
    static void suite##_##name##_in(vke_dtype dtype)
