#include "einsum/tensor.h"

#include "einsum/shape.h"
#include "runtime/numbers.h"
#include "runtime/queue.h"

#include <inttypes.h>
#include <stdlib.h>

static void destroy_storage(struct shared *object)
{
    struct storage *storage = (struct storage *)object;
    buffer_destroy(storage->buffer);
    vke_device_release(storage->device);
    free(storage);
}

static void destroy_tensor(struct shared *object)
{
    shared_release(&((vke_tensor *)object)->storage->shared);
    free(object);
}

static vke_status make_view(struct storage *storage, const struct layout *layout, int64_t offset,
                            vke_tensor **view)
{
    int rank = layout->rank;
    vke_tensor *tensor = calloc(1, sizeof *tensor + 2 * (size_t)rank * sizeof(int64_t));
    if (!tensor)
        return fail_host_memory();
    shared_initialise(&tensor->shared, destroy_tensor);
    shared_retain(&storage->shared);
    tensor->storage = storage;
    tensor->dtype = layout->dtype;
    tensor->rank = rank;
    tensor->shape = tensor->numbers;
    tensor->strides = tensor->numbers + rank;
    for (int axis = 0; axis < rank; axis++)
        tensor->shape[axis] = layout->shape[axis];
    if (shape_size(rank, tensor->shape) > 0) {
        tensor->offset = offset;
        shape_row_major_strides(rank, tensor->shape, tensor->strides);
        // The stride of a unit axis is never used, and so never checked: keep it harmless.
        for (int axis = 0; layout->strides && axis < rank; axis++)
            if (tensor->shape[axis] > 1)
                tensor->strides[axis] = layout->strides[axis];
    }
    *view = tensor;
    return VKE_OK;
}

vke_status tensor_adopt(vke_device *device, struct buffer *buffer, int64_t bytes, bool is_read_only,
                        const struct layout *layout, int64_t offset, vke_tensor **tensor)
{
    struct storage *storage = malloc(sizeof *storage);
    if (!storage) {
        buffer_destroy(buffer);
        return fail_host_memory();
    }
    *storage = (struct storage){
        .device = device, .buffer = buffer, .bytes = bytes, .is_read_only = is_read_only};
    shared_initialise(&storage->shared, destroy_storage);
    shared_retain(&device->shared);
    vke_status status = make_view(storage, layout, offset, tensor);
    shared_release(&storage->shared);
    return status;
}

vke_status tensor_allocate(vke_device *device, vke_dtype dtype, int rank, const int64_t *shape,
                           vke_tensor **tensor)
{
    TRY(shape_check(rank, shape));
    int64_t bytes = shape_size(rank, shape) * dtype_facts[dtype].bytes;
    struct buffer *buffer = NULL;
    TRY(buffer_create(device->runtime, bytes, &buffer));
    return tensor_adopt(device, buffer, bytes, false, &(struct layout){dtype, rank, shape}, 0,
                        tensor);
}

// The least and greatest element offsets in the storage. False if they overflow.
static bool find_reach(const struct layout *layout, int64_t offset, struct reach *reach)
{
    *reach = (struct reach){offset, offset};
    for (int axis = 0; axis < layout->rank; axis++) {
        int64_t distance = 0, *end = layout->strides[axis] < 0 ? &reach->low : &reach->high;
        if (__builtin_mul_overflow(layout->strides[axis], layout->shape[axis] - 1, &distance) ||
            __builtin_add_overflow(*end, distance, end))
            return false;
    }
    return true;
}

vke_status vke_tensor_view(vke_tensor *tensor, int rank, const int64_t *shape,
                           const int64_t *strides, int64_t offset, vke_tensor **view)
{
    REQUIRE(view);
    *view = NULL;
    REQUIRE(tensor);
    TRY(shape_check(rank, shape));
    if (rank > 0)
        REQUIRE(strides);
    struct layout layout = {tensor->dtype, rank, shape, strides};
    int64_t elements = tensor->storage->bytes / dtype_facts[tensor->dtype].bytes, start = 0;
    int64_t first = tensor->storage->first_element;
    struct reach reach;
    if (shape_size(rank, shape) > 0 &&
        (__builtin_add_overflow(tensor->offset, offset, &start) ||
         !find_reach(&layout, start, &reach) || reach.low < first || reach.high >= elements))
        return fail(VKE_ERROR_SHAPE,
                    "a view of shape %s with strides %s at offset %" PRId64
                    " reaches outside the tensor's memory of %" PRId64 " elements",
                    shape_text(rank, shape).text, shape_text(rank, strides).text, offset,
                    elements - first);
    return make_view(tensor->storage, &layout, start, view);
}

int64_t tensor_bytes(const vke_tensor *tensor)
{
    return vke_tensor_size(tensor) * dtype_facts[tensor->dtype].bytes;
}

bool tensor_is_row_major(const vke_tensor *tensor)
{
    int64_t strides[VKE_MAX_RANK];
    shape_row_major_strides(tensor->rank, tensor->shape, strides);
    return vke_tensor_size(tensor) == 0 ||
           shapes_equal(tensor->rank, strides, tensor->rank, tensor->strides);
}

// Each axis must step over all that the faster axes reach.
bool tensor_may_overlap_itself(const vke_tensor *tensor)
{
    for (int axis = 0; axis < tensor->rank && vke_tensor_size(tensor) > 0; axis++) {
        int64_t stride = magnitude(tensor->strides[axis]), reach = 0;
        for (int other = 0; other < tensor->rank; other++)
            if (other != axis && magnitude(tensor->strides[other]) <= stride)
                reach += magnitude(tensor->strides[other]) * (tensor->shape[other] - 1);
        if (tensor->shape[axis] > 1 && stride <= reach)
            return true;
    }
    return false;
}

// Tensors are compared by device address, as different storages may wrap the same memory.
struct addresses {
    uint64_t first, start, end;
};

static struct addresses addresses_of(const vke_tensor *tensor)
{
    struct reach reach;
    find_reach(&(struct layout){tensor->dtype, tensor->rank, tensor->shape, tensor->strides},
               tensor->offset, &reach);
    uint64_t base = buffer_address(tensor->storage->buffer), bytes = vke_dtype_size(tensor->dtype);
    return (struct addresses){base + (uint64_t)tensor->offset * bytes,
                              base + (uint64_t)reach.low * bytes,
                              base + (uint64_t)(reach.high + 1) * bytes};
}

struct layout tensor_layout(const vke_tensor *tensor, const vke_tensor *target)
{
    struct layout layout = {
        tensor->dtype, tensor->rank, tensor->shape, tensor->strides,
        (int)(tensor->offset % (BINDING_ALIGNMENT / dtype_facts[tensor->dtype].bytes))};
    if (!target || vke_tensor_size(tensor) == 0)
        return layout;
    struct addresses own = addresses_of(tensor), other = addresses_of(target);
    if (own.start < other.end && other.start < own.end)
        layout.overlap = own.first == other.first ? OVERLAP_SAME_START : OVERLAP_ANY;
    return layout;
}

vke_tensor *vke_tensor_retain(vke_tensor *tensor)
{
    if (tensor)
        shared_retain(&tensor->shared);
    return tensor;
}

void vke_tensor_release(vke_tensor *tensor)
{
    shared_release((struct shared *)tensor);
}

int vke_tensor_rank(const vke_tensor *tensor)
{
    return tensor ? tensor->rank : 0;
}

const int64_t *vke_tensor_shape(const vke_tensor *tensor)
{
    return tensor ? tensor->shape : NULL;
}

const int64_t *vke_tensor_strides(const vke_tensor *tensor)
{
    return tensor ? tensor->strides : NULL;
}

int64_t vke_tensor_size(const vke_tensor *tensor)
{
    return tensor ? shape_size(tensor->rank, tensor->shape) : 0;
}

vke_dtype vke_tensor_dtype(const vke_tensor *tensor)
{
    return tensor ? tensor->dtype : (vke_dtype)0;
}

vke_device *vke_tensor_device(const vke_tensor *tensor)
{
    return tensor ? tensor->storage->device : NULL;
}
