// Making tensors, and moving their elements to and from the host.
#include "einsum/run.h"
#include "einsum/shape.h"
#include "einsum/tensor.h"

#include <inttypes.h>

static vke_status allocate_checked(vke_device *device, vke_dtype dtype, int rank,
                                   const int64_t *shape, vke_tensor **tensor)
{
    TRY(device_check_dtype(device, dtype));
    return tensor_allocate(device, dtype, rank, shape, tensor);
}

vke_status vke_tensor_create(vke_device *device, vke_dtype dtype, int rank, const int64_t *shape,
                             vke_tensor **tensor)
{
    REQUIRE(tensor);
    *tensor = NULL;
    REQUIRE(device);
    TRY(allocate_checked(device, dtype, rank, shape, tensor));
    return tensor_keep_if(run_zeroing(*tensor), tensor);
}

vke_status vke_tensor_from_host(vke_device *device, vke_dtype dtype, int rank, const int64_t *shape,
                                const void *data, vke_tensor **tensor)
{
    REQUIRE(tensor);
    *tensor = NULL;
    REQUIRE(device);
    TRY(shape_check(rank, shape));
    if (shape_size(rank, shape) > 0)
        REQUIRE(data);
    TRY(allocate_checked(device, dtype, rank, shape, tensor));
    const struct storage *storage = (*tensor)->storage;
    return tensor_keep_if(buffer_write(storage->buffer, 0, data, storage->bytes), tensor);
}

vke_status tensor_as_row_major(const vke_tensor *tensor, vke_tensor **row_major)
{
    vke_tensor *operand = (vke_tensor *)tensor; // only its count of references changes
    if (!tensor_is_row_major(tensor))
        return vke_einsum("...->...", 1, &operand, row_major);
    *row_major = vke_tensor_retain(operand);
    return VKE_OK;
}

vke_status tensor_read(const vke_tensor *row_major, int64_t offset, void *data, int64_t bytes)
{
    int64_t start = row_major->offset * dtype_facts[row_major->dtype].bytes;
    return buffer_read(row_major->storage->buffer, start + offset, data, bytes);
}

vke_status vke_tensor_to_host(const vke_tensor *tensor, void *data, size_t bytes)
{
    REQUIRE(tensor);
    int64_t needed = tensor_bytes(tensor);
    if (bytes != (size_t)needed)
        return fail(VKE_ERROR_ARGUMENT,
                    "a tensor of %s with shape %s has %" PRId64 " bytes, not %zu",
                    dtype_facts[tensor->dtype].name, shape_text(tensor->rank, tensor->shape).text,
                    needed, bytes);
    if (needed == 0)
        return VKE_OK;
    REQUIRE(data);
    vke_tensor *row_major = NULL;
    TRY(tensor_as_row_major(tensor, &row_major));
    vke_status status = tensor_read(row_major, 0, data, needed);
    vke_tensor_release(row_major);
    return status;
}
