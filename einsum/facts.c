// The public functions that need no device: errors, the version and dtypes.
#include "runtime/dtype.h"
#include "runtime/status.h"

#include <string.h>
#include <vkeinsum.h>

const char *vke_last_error(void)
{
    return error_message();
}

bool vke_last_error_span(size_t *start, size_t *end)
{
    struct span span;
    if (!error_span(&span))
        return false;
    if (start)
        *start = span.start;
    if (end)
        *end = span.end;
    return true;
}

const char *vke_version(void)
{
    return VKE_VERSION_TEXT;
}

const char *vke_dtype_name(vke_dtype dtype)
{
    return dtype_is_valid(dtype) ? dtype_facts[dtype].name : NULL;
}

size_t vke_dtype_size(vke_dtype dtype)
{
    return dtype_is_valid(dtype) ? (size_t)dtype_facts[dtype].bytes : 0;
}

vke_status vke_dtype_promote(vke_dtype left, vke_dtype right, vke_dtype *promoted)
{
    REQUIRE(promoted);
    if (!dtype_is_valid(left) || !dtype_is_valid(right))
        return fail(VKE_ERROR_DTYPE, "%d is not a dtype",
                    (int)(dtype_is_valid(left) ? right : left));
    *promoted = dtype_promoted(left, right);
    return VKE_OK;
}

vke_status vke_dtype_from_name(const char *name, vke_dtype *dtype)
{
    REQUIRE(name);
    REQUIRE(dtype);
    for (int index = 0; index < DTYPE_COUNT; index++) {
        if (strcmp(name, dtype_facts[index].name) == 0) {
            *dtype = (vke_dtype)index;
            return VKE_OK;
        }
    }
    return fail(
        VKE_ERROR_DTYPE,
        "unknown dtype '%s': the dtypes are f16, bf16, f32, f64, u8, i8, i32, i64, c64 and c128",
        name);
}
