#include "tests/support/tensors.h"

#include "einsum/shape.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// The two 16-bit formats.
struct half_format {
    int fraction_bits, bias;
};

static struct half_format half_format_of(vke_dtype dtype)
{
    return dtype == VKE_F16 ? (struct half_format){10, 15} : (struct half_format){7, 127};
}

int64_t random_below(uint64_t *state, int64_t bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int64_t)((*state >> 24) % (uint64_t)bound);
}

static uint16_t encode_half(struct half_format format, long double value)
{
    int infinity = (2 * format.bias + 1) << format.fraction_bits,
        sign = signbit(value) ? 0x8000 : 0;
    if (!isfinite(value))
        return (uint16_t)(isnan(value) ? 0x7fff : sign | infinity);
    int exponent = value == 0 || ilogbl(value) < 1 - format.bias ? 1 - format.bias : ilogbl(value);
    long bits = lrintl(ldexpl(fabsl(value), format.fraction_bits - exponent)) +
                ((long)(exponent + format.bias - 1) << format.fraction_bits);
    return (uint16_t)(sign | (bits < infinity ? bits : infinity));
}

static long double decode_half(struct half_format format, uint16_t bits)
{
    int exponent = (bits & 0x7fff) >> format.fraction_bits, one = 1 << format.fraction_bits;
    int fraction = bits & (one - 1);
    long double size = ldexpl(exponent ? one + fraction : 2 * fraction,
                              exponent - format.bias - format.fraction_bits);
    if (exponent == 2 * format.bias + 1)
        size = fraction ? NAN : INFINITY;
    return bits & 0x8000 ? -size : size;
}

union stored {
    uint8_t u8;
    int8_t i8;
    uint16_t half;
    float floats[2];
    double doubles[2];
    int32_t i32;
    int64_t i64;
};

static union stored encode(vke_dtype dtype, element value)
{
    switch (dtype) {
    case VKE_F16:
    case VKE_BF16:
        return (union stored){.half = encode_half(half_format_of(dtype), creall(value))};
    case VKE_F32:
    case VKE_C64:
        return (union stored){.floats = {(float)creall(value), (float)cimagl(value)}};
    case VKE_U8:
    case VKE_I8:
        return (union stored){.u8 = (uint8_t)(int64_t)creall(value)};
    case VKE_I32:
        return (union stored){.i32 = (int32_t)(int64_t)creall(value)};
    case VKE_I64:
        return (union stored){.i64 = (int64_t)creall(value)};
    default:
        return (union stored){.doubles = {(double)creall(value), (double)cimagl(value)}};
    }
}

static element decode(vke_dtype dtype, const void *bytes)
{
    union stored stored = {.doubles = {0, 0}};
    memcpy(&stored, bytes, vke_dtype_size(dtype));
    switch (dtype) {
    case VKE_F16:
    case VKE_BF16:
        return decode_half(half_format_of(dtype), stored.half);
    case VKE_F32:
    case VKE_C64:
        return __builtin_complex((long double)stored.floats[0], (long double)stored.floats[1]);
    case VKE_U8:
        return stored.u8;
    case VKE_I8:
        return stored.i8;
    case VKE_I32:
        return stored.i32;
    case VKE_I64:
        return stored.i64;
    default:
        return __builtin_complex((long double)stored.doubles[0], (long double)stored.doubles[1]);
    }
}

element element_rounded(vke_dtype dtype, element value)
{
    union stored stored = encode(dtype, value);
    return decode(dtype, &stored);
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory)
        abort();
    return memory;
}

vke_tensor *tensor_of(vke_dtype dtype, struct shape shape, const element *values)
{
    size_t count = (size_t)shape_size(shape.rank, shape.extents), size = vke_dtype_size(dtype);
    unsigned char *data = allocate(count, size);
    for (size_t index = 0; index < count; index++) {
        union stored stored = encode(dtype, values[index]);
        memcpy(data + index * size, &stored, size);
    }
    vke_tensor *tensor = NULL;
    MUST(vke_tensor_from_host(test_device(), dtype, shape.rank, shape.extents, data, &tensor));
    free(data);
    return tensor;
}

vke_tensor *small_whole_tensor(vke_dtype dtype, struct shape shape, uint64_t *state)
{
    size_t count = (size_t)shape_size(shape.rank, shape.extents);
    element *values = allocate(count, sizeof *values);
    for (size_t index = 0; index < count; index++) {
        long double real = random_below(state, 7) - 3, imaginary = random_below(state, 7) - 3;
        values[index] = __builtin_complex(real, imaginary);
    }
    vke_tensor *tensor = tensor_of(dtype, shape, values);
    free(values);
    return tensor;
}

element *tensor_elements(const vke_tensor *tensor)
{
    vke_dtype dtype = vke_tensor_dtype(tensor);
    size_t count = (size_t)vke_tensor_size(tensor), size = vke_dtype_size(dtype);
    unsigned char *data = allocate(count, size);
    element *values = allocate(count, sizeof *values);
    MUST(vke_tensor_to_host(tensor, data, count * size));
    for (size_t index = 0; index < count; index++)
        values[index] = decode(dtype, data + index * size);
    free(data);
    return values;
}
