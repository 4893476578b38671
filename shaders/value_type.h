// The types of values in kernels and in scratch memory: the dtypes, and a few of our own.
#pragma once

#include "runtime/dtype.h"

enum value_type {
    TYPE_F16 = VKE_F16,
    TYPE_BF16 = VKE_BF16,
    TYPE_F32 = VKE_F32,
    TYPE_F64 = VKE_F64,
    TYPE_I32 = VKE_I32,
    TYPE_I64 = VKE_I64,
    TYPE_C64 = VKE_C64,
    TYPE_C128 = VKE_C128,
    TYPE_U8 = VKE_U8,
    TYPE_I8 = VKE_I8,
    TYPE_POSITION, // an i64 of zero or more, held in two words so that any device can store it
    TYPE_WHOLE,    // any i64, likewise in two words: arithmetic on positions that outgrows i32
    // A value with its position: the state of argmax and argmin.
    TYPE_RANKED_F32,
    TYPE_RANKED_F64,
    TYPE_RANKED_I32,
    TYPE_RANKED_I64,
    // A sum of exponentials with its largest exponent: the state of logsumexp and softmax.
    TYPE_SCALED_F32,
    TYPE_SCALED_F64,
    // A sum of squares with its unit: the state of norm.
    TYPE_SQUARES_F32,
    TYPE_SQUARES_F64,
    // A count, a mean and the squares around that: the state of var and std.
    TYPE_MOMENTS_F32,
    TYPE_MOMENTS_F64,
    // What a plain copy moves, so that it keeps every bit and needs no feature for the dtype.
    TYPE_BITS8,
    TYPE_BITS16,
    TYPE_BITS32,
    TYPE_BITS64,
    TYPE_BITS128,
    TYPE_COUNT,
};

// What a shader must declare or include. Each is a `USES_...` macro in GLSL.
enum shader_use {
    USES_16_BIT = 1 << 0,
    USES_F64 = 1 << 1,
    USES_I64 = 1 << 2,
    USES_COMPLEX = 1 << 3,
    USES_RANKED = 1 << 4,
    USES_SCALED = 1 << 5,
    USES_ELEMENTARY = 1 << 6,
    USES_RANDOM = 1 << 7,
    USES_CASTS = 1 << 8,
    USES_DIVISION = 1 << 9,
    USES_WHOLE = 1 << 10,
    USES_WHOLE_POWER = 1 << 11,
    USES_FURTHER_ELEMENTARY = 1 << 12,
    USES_PIECEWISE = 1 << 13,
    USES_QUOTIENTS = 1 << 14,
    USES_SQUARES = 1 << 15,
    USES_MOMENTS = 1 << 16,
    USES_BYTES = 1 << 17,
    USES_BORDERS = 1 << 18,
    USES_ORDER = 1 << 19,
};

struct type_facts {
    const char *name;   // as in decode_NAME, encode_NAME and to_NAME
    const char *glsl;   // the type in registers
    const char *layout; // the form in memory; see storage.glsl
    int bytes;
    enum value_type loaded; // what a load gives
    unsigned uses;
};

extern const struct type_facts type_facts[TYPE_COUNT];

static inline enum value_type type_of_dtype(vke_dtype dtype)
{
    return (enum value_type)dtype;
}

// Whether it is a real floating-point number, in registers.
static inline bool type_is_real(enum value_type type)
{
    return type == TYPE_F32 || type == TYPE_F64;
}

static inline bool type_is_complex(enum value_type type)
{
    return type == TYPE_C64 || type == TYPE_C128;
}

// The type of a complex number's parts, or else the type itself.
static inline enum value_type type_real(enum value_type type)
{
    return type == TYPE_C64 ? TYPE_F32 : type == TYPE_C128 ? TYPE_F64 : type;
}

// Whether it is real or complex, and in registers.
static inline bool type_is_floating(enum value_type type)
{
    return type_is_real(type_real(type));
}

enum value_type type_ranked(enum value_type type);
enum value_type type_scaled(enum value_type type);
enum value_type type_bits(enum value_type type);
