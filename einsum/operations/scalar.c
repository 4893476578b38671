#include "einsum/operations/scalar.h"

#include "einsum/spec/scanner.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

vke_scalar vke_real(double value)
{
    return (vke_scalar){.real = value};
}

vke_scalar vke_integer(int64_t value)
{
    return (vke_scalar){.integer = value, .is_integer = true};
}

vke_scalar vke_complex(double real, double imaginary)
{
    return (vke_scalar){.real = real, .imaginary = imaginary};
}

// The locale may spell the decimal point in any way, so the literal has none: 0.25 is written as
// 25000000000000000e-17.
struct literal literal_of_real(double value)
{
    enum { FRACTION_DIGITS = DBL_DECIMAL_DIG - 1 };
    struct literal literal;
    const char *sign = signbit(value) ? "-" : "";
    if (!isfinite(value)) {
        (void)snprintf(literal.text, sizeof literal.text, "(%s%s)", isnan(value) ? "" : sign,
                       isnan(value) ? "nan" : "inf");
        return literal;
    }
    char printed[64];
    (void)snprintf(printed, sizeof printed, "%.*e", FRACTION_DIGITS, fabs(value));
    const char *fraction = printed + 1;
    while (!is_digit(*fraction))
        fraction++;
    int exponent = (int)strtol(fraction + FRACTION_DIGITS + 1, NULL, 10) - FRACTION_DIGITS;
    (void)snprintf(literal.text, sizeof literal.text, "(%s%c%.*se%d)", sign, printed[0],
                   FRACTION_DIGITS, fraction, exponent);
    return literal;
}

struct literal literal_of_integer(int64_t value)
{
    struct literal literal;
    (void)snprintf(literal.text, sizeof literal.text, "(%" PRId64 ")", value);
    return literal;
}

static bool has_imaginary_part(vke_scalar scalar)
{
    return !scalar.is_integer && scalar.imaginary != 0;
}

vke_status scalar_as_real(const char *operation, vke_scalar scalar, double *real)
{
    if (has_imaginary_part(scalar))
        return fail(VKE_ERROR_DTYPE, "%s: the number has an imaginary part, which would be lost",
                    operation);
    *real = scalar.is_integer ? (double)scalar.integer : scalar.real;
    return VKE_OK;
}

vke_status scalar_as_integer(const char *operation, vke_scalar scalar, vke_dtype dtype,
                             int64_t *integer)
{
    double real = 0;
    TRY(scalar_as_real(operation, scalar, &real));
    if (!scalar.is_integer && !(real == floor(real) && real >= -0x1p63 && real < 0x1p63))
        return fail(VKE_ERROR_DTYPE,
                    "%s: %.*g is not a whole number that %s holds: use a floating-point dtype",
                    operation, DBL_DIG, real, dtype_facts[dtype].name);
    *integer = scalar.is_integer ? scalar.integer : (int64_t)real;
    if (*integer < dtype_facts[dtype].least || *integer > dtype_facts[dtype].greatest)
        return fail(VKE_ERROR_DTYPE, "%s: %" PRId64 " is beyond the range of %s: use i64",
                    operation, *integer, dtype_facts[dtype].name);
    return VKE_OK;
}

vke_dtype scalar_dtype_beside(vke_scalar scalar, vke_dtype dtype)
{
    bool is_whole =
        scalar.is_integer || (isfinite(scalar.real) && scalar.real == floor(scalar.real));
    if (dtype_facts[dtype].kind == KIND_INTEGER && (!is_whole || has_imaginary_part(scalar)))
        dtype = VKE_F64;
    if (dtype_is_byte(dtype))
        return VKE_I64;
    return has_imaginary_part(scalar) ? dtype_promoted(dtype, VKE_C64) : dtype;
}

vke_status scalar_operand_create(const char *operation, vke_device *device, vke_dtype dtype,
                                 vke_scalar scalar, char name, struct scalar_operand *operand)
{
    *operand = (struct scalar_operand){{{name}}};
    if (dtype_facts[dtype].kind == KIND_COMPLEX && has_imaginary_part(scalar)) {
        const double wide[] = {scalar.real, scalar.imaginary};
        const float narrow[] = {(float)scalar.real, (float)scalar.imaginary};
        return vke_tensor_from_host(device, dtype, 0, NULL,
                                    dtype == VKE_C128 ? (const void *)wide : narrow,
                                    &operand->tensor);
    }
    if (dtype_facts[dtype].kind == KIND_INTEGER) {
        int64_t integer = 0;
        TRY(scalar_as_integer(operation, scalar, dtype, &integer));
        operand->literal = literal_of_integer(integer);
        return VKE_OK;
    }
    double real = 0;
    TRY(scalar_as_real(operation, scalar, &real));
    operand->literal = literal_of_real(real);
    return VKE_OK;
}
