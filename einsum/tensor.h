// Tensors: strided views of shared device memory.
#pragma once

#include "einsum/device.h"
#include "einsum/spec/bind.h"
#include "runtime/memory.h"

struct storage {
    struct shared shared;
    vke_device *device;
    struct buffer *buffer;
    int64_t bytes;
    int64_t first_element; // views may not reach before it: a mapped file's header lies there
    bool is_read_only;
};

// Never changes once it is made; only the elements do. An empty tensor has strides of 0.
struct vke_tensor {
    struct shared shared;
    struct storage *storage;
    vke_dtype dtype;
    int rank;
    int64_t offset; // of the first element in the storage, in elements
    int64_t *shape, *strides;
    int64_t numbers[]; // what those two point to
};

// A row-major tensor whose elements are undefined. Does not ask whether the device has the dtype.
vke_status tensor_allocate(vke_device *device, vke_dtype dtype, int rank, const int64_t *shape,
                           vke_tensor **tensor);
// A tensor over a buffer of `bytes`, which it takes over, even if it fails. Null strides mean
// row-major.
vke_status tensor_adopt(vke_device *device, struct buffer *buffer, int64_t bytes, bool is_read_only,
                        const struct layout *layout, int64_t offset, vke_tensor **tensor);

// The size of its elements, as if it were row-major.
int64_t tensor_bytes(const vke_tensor *tensor);
bool tensor_is_row_major(const vke_tensor *tensor);
// Errs towards yes, but is right for anything made by slicing and permuting.
bool tensor_may_overlap_itself(const vke_tensor *tensor);
// `target` may be null.
struct layout tensor_layout(const vke_tensor *tensor, const vke_tensor *target);

// host.c: another reference to the tensor if it is row-major, and otherwise a copy that is.
vke_status tensor_as_row_major(const vke_tensor *tensor, vke_tensor **row_major);
// host.c: waits, and reads from a row-major tensor, `offset` bytes after its first element.
vke_status tensor_read(const vke_tensor *row_major, int64_t offset, void *data, int64_t bytes);

// Passes a status on. On failure it first releases `*tensor` and sets it to null.
static inline vke_status tensor_keep_if(vke_status status, vke_tensor **tensor)
{
    if (status != VKE_OK) {
        vke_tensor_release(*tensor);
        *tensor = NULL;
    }
    return status;
}
