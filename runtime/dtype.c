#include "runtime/dtype.h"

const struct dtype_facts dtype_facts[DTYPE_COUNT] = {
    [VKE_F16] = {"f16", 2, KIND_REAL, VKE_F32, VKE_F16},
    [VKE_BF16] = {"bf16", 2, KIND_REAL, VKE_F32, VKE_BF16},
    [VKE_F32] = {"f32", 4, KIND_REAL, VKE_F32, VKE_F32},
    [VKE_F64] = {"f64", 8, KIND_REAL, VKE_F64, VKE_F64},
    [VKE_I32] = {"i32", 4, KIND_INTEGER, VKE_I32, VKE_I32, INT32_MIN, INT32_MAX},
    [VKE_I64] = {"i64", 8, KIND_INTEGER, VKE_I64, VKE_I64, INT64_MIN, INT64_MAX},
    [VKE_C64] = {"c64", 8, KIND_COMPLEX, VKE_C64, VKE_F32},
    [VKE_C128] = {"c128", 16, KIND_COMPLEX, VKE_C128, VKE_F64},
    [VKE_U8] = {"u8", 1, KIND_INTEGER, VKE_I32, VKE_U8, 0, UINT8_MAX},
    [VKE_I8] = {"i8", 1, KIND_INTEGER, VKE_I32, VKE_I8, INT8_MIN, INT8_MAX},
};

vke_dtype dtype_promoted(vke_dtype left, vke_dtype right)
{
    const struct dtype_facts *first = &dtype_facts[left], *second = &dtype_facts[right];
    if (left == right)
        return left;
    if (first->kind == KIND_COMPLEX || second->kind == KIND_COMPLEX)
        return first->real == VKE_F64 || second->real == VKE_F64 ? VKE_C128 : VKE_C64;
    if (first->kind != second->kind)
        return first->kind == KIND_REAL ? left : right;
    if (first->bytes != second->bytes)
        return first->bytes > second->bytes ? left : right;
    return first->kind == KIND_REAL ? VKE_F32 : VKE_I64;
}

// The bytes come last, so that they make i64 only where nothing is wider.
vke_dtype dtypes_promoted(uint32_t dtypes)
{
    vke_dtype promoted = (vke_dtype)__builtin_ctz(dtypes);
    for (vke_dtype dtype = promoted; dtype_is_valid(dtype); dtype++)
        if (dtypes >> dtype & 1)
            promoted = dtype_promoted(promoted, dtype);
    return promoted;
}
