// Operations that give the same elements other strides.
#include "einsum/operations/arguments.h"
#include "einsum/tensor.h"
#include "runtime/numbers.h"

#include <inttypes.h>

// A view in the making. There is room for one axis too many, which vke_tensor_view() refuses.
struct axes {
    int rank;
    int64_t shape[VKE_MAX_RANK + 1], strides[VKE_MAX_RANK + 1];
};

static void add_axis(struct axes *axes, int64_t extent, int64_t stride)
{
    axes->shape[axes->rank] = extent;
    axes->strides[axes->rank++] = stride;
}

// Adds the tensor's axes from `first` up to `end`.
static void add_axes_of(struct axes *axes, const vke_tensor *tensor, int first, int end)
{
    for (int axis = first; axis < end; axis++)
        add_axis(axes, vke_tensor_shape(tensor)[axis], vke_tensor_strides(tensor)[axis]);
}

// Adds the tensor's axes from `first` on, and makes the view.
static vke_status finish_view(struct axes *axes, vke_tensor *tensor, int first, int64_t offset,
                              vke_tensor **view)
{
    add_axes_of(axes, tensor, first, vke_tensor_rank(tensor));
    return vke_tensor_view(tensor, axes->rank, axes->shape, axes->strides, offset, view);
}

vke_status vke_transpose(vke_tensor *tensor, vke_tensor **view)
{
    BEGIN_OPERATION(tensor, view);
    int rank = vke_tensor_rank(tensor), reversed[VKE_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++)
        reversed[axis] = rank - 1 - axis;
    return vke_permute(tensor, rank, reversed, view);
}

vke_status vke_permute(vke_tensor *tensor, int axis_count, const int *axes, vke_tensor **view)
{
    BEGIN_OPERATION(tensor, view);
    int rank = vke_tensor_rank(tensor);
    if (axis_count != rank)
        return fail(VKE_ERROR_ARGUMENT, "permute: the shape %s needs a list of %d axes, not of %d",
                    shape_text_of(tensor).text, rank, axis_count);
    axis_set listed = 0;
    TRY(resolve_axes("permute", rank, rank, axes, &listed));
    struct axes permuted = {0};
    for (int index = 0; index < rank; index++) {
        int axis = (axes[index] + rank) % rank;
        add_axes_of(&permuted, tensor, axis, axis + 1);
    }
    return finish_view(&permuted, tensor, rank, 0, view);
}

// Going down, a slice ends before position 0, at -1.
static int64_t clamp_position(int64_t position, int64_t extent, int64_t step)
{
    int64_t lowest = step < 0 ? -1 : 0;
    return position < 0 ? larger(position + extent, lowest) : smaller(position, extent + lowest);
}

vke_status vke_slice(vke_tensor *tensor, int axis, int64_t start, int64_t stop, int64_t step,
                     vke_tensor **view)
{
    BEGIN_OPERATION(tensor, view);
    TRY(resolve_axis("slice", vke_tensor_rank(tensor), &axis));
    if (step == 0)
        return fail(VKE_ERROR_ARGUMENT, "slice: the step is 0");
    int64_t extent = vke_tensor_shape(tensor)[axis], stride = vke_tensor_strides(tensor)[axis];
    start = clamp_position(start, extent, step);
    stop = clamp_position(stop, extent, step);
    int64_t distance = larger(step > 0 ? stop - start : start - stop, 0);
    int64_t count = divide_up(distance, magnitude(larger(step, -INT64_MAX)));

    struct axes sliced = {0};
    add_axes_of(&sliced, tensor, 0, axis);
    add_axis(&sliced, count, count > 1 ? stride * step : 0);
    return finish_view(&sliced, tensor, axis + 1, count > 0 ? start * stride : 0, view);
}

vke_status vke_select(vke_tensor *tensor, int axis, int64_t position, vke_tensor **view)
{
    BEGIN_OPERATION(tensor, view);
    TRY(resolve_axis("select", vke_tensor_rank(tensor), &axis));
    int64_t extent = vke_tensor_shape(tensor)[axis], stride = vke_tensor_strides(tensor)[axis];
    if (position < -extent || position >= extent)
        return fail(VKE_ERROR_ARGUMENT,
                    "select: position %" PRId64 " is out of range for axis %d of the shape %s",
                    position, axis, shape_text_of(tensor).text);
    struct axes others = {0};
    add_axes_of(&others, tensor, 0, axis);
    return finish_view(&others, tensor, axis + 1,
                       (position < 0 ? position + extent : position) * stride, view);
}

vke_status vke_unsqueeze(vke_tensor *tensor, int axis, vke_tensor **view)
{
    BEGIN_OPERATION(tensor, view);
    TRY(resolve_axis("unsqueeze", vke_tensor_rank(tensor) + 1, &axis));
    struct axes widened = {0};
    add_axes_of(&widened, tensor, 0, axis);
    add_axis(&widened, 1, 0);
    return finish_view(&widened, tensor, axis, 0, view);
}

// Fills in the extent that is -1, if any, and checks the number of elements.
static vke_status settle_shape(const vke_tensor *tensor, int rank, const int64_t *shape,
                               struct axes *settled)
{
    if (rank < 0 || rank > VKE_MAX_RANK || !shape)
        TRY(shape_check(rank, shape));
    int open = -1;
    for (int axis = 0; shape && axis < rank; axis++) {
        if (shape[axis] < -1 || (shape[axis] == -1 && open >= 0))
            return fail(VKE_ERROR_SHAPE,
                        "reshape: the shape %s may have one -1, and no other negative size",
                        shape_text(rank, shape).text);
        open = shape[axis] == -1 ? axis : open;
        add_axis(settled, magnitude(shape[axis]), 0);
    }
    int64_t size = vke_tensor_size(tensor), known = shape_size(rank, settled->shape);
    if (open >= 0 && known == 0)
        return fail(VKE_ERROR_SHAPE, "reshape: the -1 in the empty shape %s could be any size",
                    shape_text(rank, shape).text);
    if (open >= 0)
        settled->shape[open] = size / known;
    if (shape_size(rank, settled->shape) != size)
        return fail(VKE_ERROR_SHAPE,
                    "reshape: the %" PRId64 " elements of the shape %s do not make the shape %s",
                    size, shape_text_of(tensor).text, shape_text(rank, shape).text);
    return VKE_OK;
}

// From the fastest axis on, each new axis takes its share of a run of evenly spaced elements. A run
// grows by the tensor's next axis only where that continues it.
static bool find_strides(const vke_tensor *tensor, struct axes *axes)
{
    const int64_t *shape = vke_tensor_shape(tensor), *strides = vke_tensor_strides(tensor);
    int next = vke_tensor_rank(tensor) - 1;
    int64_t length = 1, stride = 0;
    for (int axis = axes->rank - 1; axis >= 0; axis--) {
        for (; length % axes->shape[axis] != 0; next--) {
            if (length == 1)
                stride = strides[next];
            else if (shape[next] > 1 && strides[next] != stride * length)
                return false;
            length *= shape[next];
        }
        axes->strides[axis] = stride;
        stride *= axes->shape[axis];
        length /= axes->shape[axis];
    }
    return true;
}

vke_status vke_reshape(vke_tensor *tensor, int rank, const int64_t *shape, vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    struct axes axes = {0};
    TRY(settle_shape(tensor, rank, shape, &axes));
    if (vke_tensor_size(tensor) == 0 || find_strides(tensor, &axes))
        return vke_tensor_view(tensor, rank, axes.shape, axes.strides, 0, result);

    vke_tensor *copy = NULL;
    TRY(tensor_as_row_major(tensor, &copy));
    shape_row_major_strides(rank, axes.shape, axes.strides);
    vke_status status = vke_tensor_view(copy, rank, axes.shape, axes.strides, 0, result);
    vke_tensor_release(copy);
    return status;
}

vke_status vke_flatten(vke_tensor *tensor, int axis, vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    int rank = vke_tensor_rank(tensor);
    TRY(resolve_axis("flatten", rank, &axis));
    if (axis == rank - 1)
        return fail(VKE_ERROR_ARGUMENT,
                    "flatten: axis %d is the last of the shape %s, so there is no next to join",
                    axis, shape_text_of(tensor).text);
    struct axes joined = {0};
    add_axes_of(&joined, tensor, 0, axis);
    add_axis(&joined, shape_size(2, vke_tensor_shape(tensor) + axis), 0);
    add_axes_of(&joined, tensor, axis + 2, rank);
    return vke_reshape(tensor, joined.rank, joined.shape, result);
}
