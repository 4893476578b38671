#include "einsum/shape.h"

#include "runtime/numbers.h"

#include <inttypes.h>
#include <stdio.h>

// So that a size in bytes fits in 63 bits for any dtype.
#define MAX_ELEMENTS ((int64_t)1 << 58)

struct shape_text shape_text(int rank, const int64_t *shape)
{
    enum { ROOM_FOR_AN_AXIS = 32 };
    struct shape_text result = {"["};
    size_t length = 1;
    int axis = 0;
    for (; axis < rank && length + ROOM_FOR_AN_AXIS < sizeof result.text; axis++)
        length += (size_t)snprintf(result.text + length, ROOM_FOR_AN_AXIS, "%s%" PRId64,
                                   axis > 0 ? ", " : "", shape[axis]);
    (void)snprintf(result.text + length, sizeof result.text - length, axis < rank ? ", ...]" : "]");
    return result;
}

bool shapes_equal(int rank, const int64_t *shape, int other_rank, const int64_t *other)
{
    bool equal = rank == other_rank;
    for (int axis = 0; equal && axis < rank; axis++)
        equal = shape[axis] == other[axis];
    return equal;
}

int64_t shape_size(int rank, const int64_t *shape)
{
    int64_t size = 1;
    for (int axis = 0; axis < rank; axis++)
        size = saturating_product(size, shape[axis]);
    return size;
}

void shape_row_major_strides(int rank, const int64_t *shape, int64_t *strides)
{
    int64_t stride = 1;
    for (int axis = rank - 1; axis >= 0; axis--) {
        strides[axis] = stride;
        stride = saturating_product(stride, larger(shape[axis], 1));
    }
}

vke_status shape_check(int rank, const int64_t *shape)
{
    if (rank < 0)
        return fail(VKE_ERROR_ARGUMENT, "the rank %d is negative", rank);
    if (rank > VKE_MAX_RANK)
        return fail(VKE_ERROR_LIMIT, "a rank of %d is beyond the limit of %d", rank, VKE_MAX_RANK);
    if (rank > 0 && !shape)
        return fail(VKE_ERROR_ARGUMENT, "the shape is null, but the rank is %d", rank);
    for (int axis = 0; axis < rank; axis++)
        if (shape[axis] < 0)
            return fail(VKE_ERROR_SHAPE, "axis %d of the shape %s is negative", axis,
                        shape_text(rank, shape).text);
    if (shape_size(rank, shape) > MAX_ELEMENTS)
        return fail(VKE_ERROR_LIMIT, "the shape %s is beyond the limit of 2^58 elements",
                    shape_text(rank, shape).text);
    return VKE_OK;
}
