#include "einsum/operations/brackets.h"

#include "einsum/operations/copies.h"
#include "einsum/tensor.h"
#include "runtime/numbers.h"

vke_status border_text(const char *operation, vke_border border, const char **text)
{
    static const char *const texts[] = {[VKE_BORDER_DEFAULT] = "",
                                        [VKE_BORDER_WRAP] = "|wrap",
                                        [VKE_BORDER_CLAMP] = "|clamp",
                                        [VKE_BORDER_REFLECT] = "|reflect"};
    if ((unsigned)border >= COUNT_OF(texts))
        return fail(VKE_ERROR_ARGUMENT, "%s: %d is not a vke_border", operation, (int)border);
    *text = texts[border];
    return VKE_OK;
}

vke_status reduction_row(const char *operation, vke_reduction reduction,
                         const struct reduction **row)
{
    static const enum reduction_id ids[] = {
        [VKE_REDUCE_SUM] = REDUCTION_SUM,   [VKE_REDUCE_PROD] = REDUCTION_PROD,
        [VKE_REDUCE_MEAN] = REDUCTION_MEAN, [VKE_REDUCE_MAX] = REDUCTION_MAX,
        [VKE_REDUCE_MIN] = REDUCTION_MIN,   [VKE_REDUCE_LOGSUMEXP] = REDUCTION_LOGSUMEXP};
    if ((unsigned)reduction >= COUNT_OF(ids))
        return fail(VKE_ERROR_ARGUMENT, "%s: %d is not a vke_reduction", operation, (int)reduction);
    *row = &reductions[ids[reduction]];
    return VKE_OK;
}

vke_status fetch_number(const char *spec, int count, vke_tensor *const operands[], double *number)
{
    vke_tensor *result = NULL;
    TRY(without_position(vke_einsum(spec, count, operands, &result)));
    union {
        float f32;
        double f64;
        int32_t i32;
        int64_t i64;
    } element = {0};
    vke_dtype dtype = dtype_facts[result->dtype].compute;
    TRY(replace_with_cast(dtype, &result));
    vke_status status = vke_tensor_to_host(result, &element, vke_dtype_size(dtype));
    vke_tensor_release(result);
    *number = dtype == VKE_F32   ? element.f32
              : dtype == VKE_F64 ? element.f64
              : dtype == VKE_I32 ? element.i32
                                 : (double)element.i64;
    return status;
}
