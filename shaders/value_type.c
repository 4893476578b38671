#include "shaders/value_type.h"

#define SCALED (USES_SCALED | USES_ELEMENTARY)
#define SQUARES (USES_SQUARES | USES_DIVISION)
#define MOMENTS (USES_MOMENTS | SQUARES)

const struct type_facts type_facts[TYPE_COUNT] = {
    [TYPE_F16] = {"f16", "float", "16", 2, TYPE_F32, USES_16_BIT},
    [TYPE_BF16] = {"bf16", "float", "16", 2, TYPE_F32, USES_16_BIT},
    [TYPE_F32] = {"f32", "float", "32", 4, TYPE_F32, 0},
    [TYPE_F64] = {"f64", "double", "double", 8, TYPE_F64, USES_F64},
    [TYPE_I32] = {"i32", "int", "32", 4, TYPE_I32, 0},
    [TYPE_I64] = {"i64", "int64_t", "64", 8, TYPE_I64, USES_I64},
    [TYPE_C64] = {"c64", "vec2", "64", 8, TYPE_C64, USES_COMPLEX},
    [TYPE_C128] = {"c128", "dvec2", "128", 16, TYPE_C128, USES_COMPLEX | USES_F64},
    [TYPE_U8] = {"u8", "int", "8", 1, TYPE_I32, USES_BYTES},
    [TYPE_I8] = {"i8", "int", "8", 1, TYPE_I32, USES_BYTES},
    [TYPE_POSITION] = {"position", "uvec2", "64", 8, TYPE_POSITION, 0},
    [TYPE_WHOLE] = {"whole", "ivec2", "64", 8, TYPE_WHOLE, USES_WHOLE},
    [TYPE_RANKED_F32] = {"ranked_f32", "RankedF32", "64", 8, TYPE_RANKED_F32, USES_RANKED},
    [TYPE_RANKED_F64] = {"ranked_f64", "RankedF64", "128", 16, TYPE_RANKED_F64,
                         USES_RANKED | USES_F64},
    [TYPE_RANKED_I32] = {"ranked_i32", "RankedI32", "64", 8, TYPE_RANKED_I32, USES_RANKED},
    [TYPE_RANKED_I64] = {"ranked_i64", "RankedI64", "128", 16, TYPE_RANKED_I64,
                         USES_RANKED | USES_I64},
    [TYPE_SCALED_F32] = {"scaled_f32", "ScaledF32", "64", 8, TYPE_SCALED_F32, SCALED},
    [TYPE_SCALED_F64] = {"scaled_f64", "ScaledF64", "128", 16, TYPE_SCALED_F64, SCALED | USES_F64},
    [TYPE_SQUARES_F32] = {"squares_f32", "SquaresF32", "64", 8, TYPE_SQUARES_F32, SQUARES},
    [TYPE_SQUARES_F64] = {"squares_f64", "SquaresF64", "128", 16, TYPE_SQUARES_F64,
                          SQUARES | USES_F64},
    [TYPE_MOMENTS_F32] = {"moments_f32", "MomentsF32", "128", 16, TYPE_MOMENTS_F32, MOMENTS},
    [TYPE_MOMENTS_F64] = {"moments_f64", "MomentsF64", "256", 32, TYPE_MOMENTS_F64,
                          MOMENTS | USES_F64},
    [TYPE_BITS8] = {"bits", "uint", "8", 1, TYPE_BITS8, USES_BYTES},
    [TYPE_BITS16] = {"bits", "uint", "16", 2, TYPE_BITS16, USES_16_BIT},
    [TYPE_BITS32] = {"bits", "uint", "32", 4, TYPE_BITS32, 0},
    [TYPE_BITS64] = {"bits", "uvec2", "64", 8, TYPE_BITS64, 0},
    [TYPE_BITS128] = {"bits", "uvec4", "128", 16, TYPE_BITS128, 0},
};

enum value_type type_ranked(enum value_type type)
{
    return (enum value_type)(TYPE_RANKED_F32 + (type - TYPE_F32));
}

enum value_type type_scaled(enum value_type type)
{
    return type == TYPE_F64 ? TYPE_SCALED_F64 : TYPE_SCALED_F32;
}

enum value_type type_bits(enum value_type type)
{
    return (enum value_type)(TYPE_BITS8 + __builtin_ctz((unsigned)type_facts[type].bytes));
}
