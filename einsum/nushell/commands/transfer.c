#include "commands/transfer.h"

#include "commands/cell.h"
#include "commands/resident.h"

// Nushell takes about 50 bytes for a value. An empty tensor has no memory to bound its shape.
#define MAX_VALUES 0x1p28
#define MAX_EMPTY_LISTS 0x1p20

// One read cannot be interrupted.
enum { ELEMENTS_PER_READ = 1 << 20 };

static bool allocate_numbers(struct call *call, int64_t count, vke_dtype dtype, void **numbers)
{
    *numbers = pool_allocate(&call->pool, (size_t)count, vke_dtype_size(dtype));
    return *numbers || refuse_memory(call);
}

bool cast_if_needed(struct call *call, vke_dtype dtype, vke_tensor **tensor)
{
    vke_tensor *source = *tensor;
    return vke_tensor_dtype(source) == dtype || keep(call, vke_cast(source, dtype, tensor), tensor);
}

bool upload(struct call *call, const struct nested *nested, struct placement placement,
            vke_tensor **tensor)
{
    vke_dtype staged = host_dtype(placement.dtype);
    void *numbers = NULL;
    TRY(allocate_numbers(call, nested->size, staged, &numbers));
    TRY(nested_store(call, nested, placement.dtype, numbers));
    vke_status status = vke_tensor_from_host(placement.device, staged, nested->shape.rank,
                                             nested->shape.extents, numbers, tensor);
    return keep(call, status, tensor) && cast_if_needed(call, placement.dtype, tensor);
}

static bool read_part(struct call *call, const vke_tensor *tensor, void *numbers)
{
    size_t bytes = vke_tensor_size(tensor) * vke_dtype_size(vke_tensor_dtype(tensor));
    return call_goes_on(call) && succeeded(call, vke_tensor_to_host(tensor, numbers, bytes));
}

bool read_numbers(struct call *call, vke_tensor *tensor, void **numbers)
{
    vke_dtype dtype = vke_tensor_dtype(tensor);
    int64_t size = vke_tensor_size(tensor);
    TRY(allocate_numbers(call, size, dtype, numbers));
    if (size <= ELEMENTS_PER_READ)
        return read_part(call, tensor, *numbers);
    vke_tensor *flat = NULL;
    TRY(flatten(call, tensor, &flat));
    for (int64_t first = 0; first < size; first += ELEMENTS_PER_READ) {
        vke_tensor *part = NULL;
        TRY(keep(call, vke_slice(flat, 0, first, first + ELEMENTS_PER_READ, 1, &part), &part));
        TRY(read_part(call, part, (char *)*numbers + first * vke_dtype_size(dtype)));
    }
    return true;
}

bool move_to(struct call *call, vke_device *device, vke_tensor **tensor)
{
    vke_tensor *source = *tensor;
    void *numbers = NULL;
    if (vke_tensor_device(source) == device)
        return true;
    TRY(read_numbers(call, source, &numbers));
    return keep(call,
                vke_tensor_from_host(device, vke_tensor_dtype(source), vke_tensor_rank(source),
                                     vke_tensor_shape(source), numbers, tensor),
                tensor);
}

double count_values(const vke_tensor *tensor)
{
    double count = 0;
    double at_depth = 1;
    for (int axis = 0; axis < vke_tensor_rank(tensor) && vke_tensor_shape(tensor)[axis]; axis++) {
        at_depth *= (double)vke_tensor_shape(tensor)[axis];
        count += at_depth;
    }
    return count;
}

bool download_array(struct call *call, vke_tensor *tensor, struct array **array)
{
    static const unsigned types[] = {
        [VKE_F32] = ARRAY_FLOAT,   [VKE_C64] = ARRAY_FLOAT, [VKE_F64] = ARRAY_DOUBLE,
        [VKE_C128] = ARRAY_DOUBLE, [VKE_I32] = ARRAY_INT32, [VKE_I64] = ARRAY_INT64};
    double limit = vke_tensor_size(tensor) > 0 ? MAX_VALUES : MAX_EMPTY_LISTS;
    if (count_values(tensor) > limit)
        return refuse(call, call->head, "Beyond a limit",
                      "shape %s would make %.3g values in Nushell, beyond the limit of %.0f",
                      tensor_shape_text(call, tensor), count_values(tensor), limit) ||
               advise(call,
                      "take a part with `vulkan matrix slice`, or use `vulkan matrix to-npy`");
    vke_dtype dtype = host_dtype(vke_tensor_dtype(tensor));
    struct shape *shape = NULL;
    void *numbers = NULL;
    TRY(cast_if_needed(call, dtype, &tensor) && read_numbers(call, tensor, &numbers));
    TRY(CALL_NEW(call, shape, 1) && CALL_NEW(call, *array, 1));
    *shape = shape_of(tensor);
    **array = (struct array){types[dtype], dtype_is_complex(dtype), .rank = shape->rank,
                             .shape = shape->extents, .numbers = numbers};
    return true;
}

bool download(struct call *call, vke_tensor *tensor, struct value *value)
{
    struct array *array = NULL;
    TRY(download_array(call, tensor, &array));
    *value = (struct value){VALUE_ARRAY, .array = array};
    return true;
}

bool download_truth(struct call *call, vke_tensor *tensor, bool *holds)
{
    struct array *array = NULL;
    TRY(download_array(call, tensor, &array));
    struct value number = array_number(array, 0);
    *holds = number.kind == VALUE_INT ? number.integer != 0 : number.real != 0;
    return true;
}

bool give_result(struct call *call, vke_tensor *tensor, struct value *value)
{
    return vke_tensor_rank(tensor) == 0 ? download(call, tensor, value)
                                        : give_matrix(call, tensor, value);
}
