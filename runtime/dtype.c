#include "runtime/dtype.h"

const struct dtype_facts dtype_facts[DTYPE_COUNT] = {
    [VKE_F16] = {"f16", 2, KIND_REAL, VKE_F32, VKE_F16},
    [VKE_BF16] = {"bf16", 2, KIND_REAL, VKE_F32, VKE_BF16},
    [VKE_F32] = {"f32", 4, KIND_REAL, VKE_F32, VKE_F32},
    [VKE_F64] = {"f64", 8, KIND_REAL, VKE_F64, VKE_F64},
    [VKE_I32] = {"i32", 4, KIND_INTEGER, VKE_I32, VKE_I32},
    [VKE_I64] = {"i64", 8, KIND_INTEGER, VKE_I64, VKE_I64},
    [VKE_C64] = {"c64", 8, KIND_COMPLEX, VKE_C64, VKE_F32},
    [VKE_C128] = {"c128", 16, KIND_COMPLEX, VKE_C128, VKE_F64},
};
