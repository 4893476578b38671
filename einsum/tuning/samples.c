#include "einsum/tuning/samples.h"

#include <math.h>
#include <string.h>

static void store(vke_dtype real, void *parts, int64_t index, int value)
{
    // In both 16-bit formats, 2 is the top bit of the exponent alone.
    const int sign = value < 0 ? 0x8000 : 0, one = real == VKE_F16 ? 0x3c00 : 0x3f80, two = 0x4000;
    if (real == VKE_F16 || real == VKE_BF16)
        ((uint16_t *)parts)[index] = (uint16_t)(sign | (value % 2 ? one : two));
    else if (real == VKE_F32)
        ((float *)parts)[index] = (float)value;
    else if (real == VKE_F64)
        ((double *)parts)[index] = value;
    else if (dtype_is_byte(real))
        ((int8_t *)parts)[index] = (int8_t)value;
    else if (real == VKE_I32)
        ((int32_t *)parts)[index] = value;
    else
        ((int64_t *)parts)[index] = value;
}

static double load_16_bits(unsigned bits, int fraction_bits)
{
    const int top = 0x7fff >> fraction_bits, unit = 1 << fraction_bits;
    int exponent = (int)(bits >> fraction_bits) & top, fraction = (int)bits & (unit - 1);
    double size = exponent == top ? (fraction ? NAN : INFINITY)
                  : exponent == 0 ? ldexp(fraction, 1 - top / 2 - fraction_bits)
                                  : ldexp(unit + fraction, exponent - top / 2 - fraction_bits);
    return bits >> 15 ? -size : size;
}

static double load(vke_dtype real, const void *parts, int64_t index)
{
    if (real == VKE_F16 || real == VKE_BF16)
        return load_16_bits(((const uint16_t *)parts)[index], real == VKE_F16 ? 10 : 7);
    return real == VKE_F32 ? ((const float *)parts)[index] : ((const double *)parts)[index];
}

static int64_t count_parts(vke_dtype dtype, int64_t count)
{
    return dtype_facts[dtype].kind == KIND_COMPLEX ? 2 * count : count;
}

void samples_fill(vke_dtype dtype, int64_t count, uint64_t seed, void *elements)
{
    static const int values[] = {-2, -1, 1, 2};
    uint64_t state = seed;
    for (int64_t index = 0; index < count_parts(dtype, count); index++) {
        state = state * 6364136223846793005U + 1442695040888963407U; // Knuth's MMIX generator
        store(dtype_facts[dtype].real, elements, index, values[state >> 62]);
    }
}

bool samples_agree(vke_dtype dtype, int64_t count, const void *found, const void *expected)
{
    static const double tolerances[DTYPE_COUNT] = {
        [VKE_F16] = 0x1p-10, [VKE_BF16] = 0x1p-7, [VKE_F32] = 2e-5, [VKE_F64] = 1e-12};
    if (memcmp(found, expected, (size_t)count * (size_t)dtype_facts[dtype].bytes) == 0)
        return true;
    if (dtype_facts[dtype].kind == KIND_INTEGER)
        return false;
    vke_dtype real = dtype_facts[dtype].real;
    double largest = 0, error = 0;
    for (int64_t index = 0; index < count_parts(dtype, count); index++) {
        double own = load(real, found, index), right = load(real, expected, index);
        if (isfinite(own) && isfinite(right)) {
            largest = fmax(largest, fabs(right));
            error = fmax(error, fabs(own - right));
        } else if (own != right && !(isnan(own) && isnan(right))) {
            return false;
        }
    }
    return error <= tolerances[real] * largest;
}
