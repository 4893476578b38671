// Operations that copy elements to new places: as one spec, or block by block into sliced views.
#include "einsum/operations/copies.h"

#include "einsum/checks.h"
#include "einsum/operations/writing.h"
#include "runtime/numbers.h"

#include <inttypes.h>
#include <string.h>

// Each axis that a pass rolls doubles its blocks.
enum { ROLLED_AXES_PER_PASS = 3 };

static vke_status copy_into(vke_tensor *source, vke_tensor *target)
{
    return without_position(vke_einsum_into("...->...", 1, &source, target));
}

vke_status vke_cast(vke_tensor *tensor, vke_dtype dtype, vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    vke_device *device = vke_tensor_device(tensor);
    if (dtype != tensor->dtype)
        TRY(device_check_dtype(device, dtype));
    TRY(tensor_allocate(device, dtype, tensor->rank, tensor->shape, result));
    return tensor_keep_if(copy_into(tensor, *result), result);
}

vke_status replace_with_cast(vke_dtype dtype, vke_tensor **tensor)
{
    vke_tensor *source = *tensor;
    if (source->dtype == dtype)
        return VKE_OK;
    vke_status status = vke_cast(source, dtype, tensor);
    vke_tensor_release(source);
    return status;
}

static vke_status find_joined_shape(int count, vke_tensor *const tensors[], int axis,
                                    int64_t *shape)
{
    const vke_tensor *first = tensors[0];
    int64_t total = 0;
    memcpy(shape, first->shape, (size_t)first->rank * sizeof *shape);
    for (int index = 0; index < count; index++) {
        const vke_tensor *tensor = tensors[index];
        shape[axis] = axis < tensor->rank ? tensor->shape[axis] : 0;
        if (!shapes_equal(first->rank, shape, tensor->rank, tensor->shape))
            return fail(VKE_ERROR_SHAPE,
                        "concat: tensor 0 has the shape %s and tensor %d has %s, but they may "
                        "differ only along axis %d",
                        shape_text_of(first).text, index, shape_text_of(tensor).text, axis);
        if (__builtin_add_overflow(total, shape[axis], &total))
            return fail(VKE_ERROR_LIMIT, "concat: axis %d is beyond the limit of 2^63 - 1", axis);
    }
    shape[axis] = total;
    return VKE_OK;
}

static vke_status fill_joined(int count, vke_tensor *const tensors[], int axis, vke_tensor *joined)
{
    int64_t start = 0;
    for (int index = 0; index < count; start += tensors[index++]->shape[axis]) {
        vke_tensor *block = NULL;
        TRY(vke_slice(joined, axis, start, start + tensors[index]->shape[axis], 1, &block));
        vke_status status = copy_into(tensors[index], block);
        vke_tensor_release(block);
        TRY(status);
    }
    return VKE_OK;
}

static vke_status join(int count, vke_tensor *const tensors[], int axis, vke_tensor **joined)
{
    if (count < 1)
        return fail(VKE_ERROR_ARGUMENT, "concat needs at least one tensor");
    vke_device *device = NULL;
    int64_t shape[VKE_MAX_RANK];
    TRY(check_tensors(count, tensors, NULL, &device));
    TRY(resolve_axis("concat", tensors[0]->rank, &axis));
    TRY(find_joined_shape(count, tensors, axis, shape));
    uint32_t dtypes = 0;
    for (int index = 0; index < count; index++)
        dtypes |= 1U << tensors[index]->dtype;
    TRY(tensor_allocate(device, dtypes_promoted(dtypes), tensors[0]->rank, shape, joined));
    return tensor_keep_if(fill_joined(count, tensors, axis, *joined), joined);
}

vke_status vke_concat(int count, vke_tensor *const tensors[], int axis, vke_tensor **result)
{
    REQUIRE(result);
    // `result` may point into `tensors`, so it is written last.
    vke_tensor *joined = NULL;
    vke_status status = join(count, tensors, axis, &joined);
    *result = joined;
    return status;
}

struct roll {
    int axis;
    int64_t shift; // from 1 up to the extent
};

// Bit N of `wrapped` picks, along roll N, the elements that come back at the start.
static vke_status copy_rolled_block(vke_tensor *source, vke_tensor *target, int count,
                                    const struct roll *rolls, unsigned wrapped)
{
    int64_t shape[VKE_MAX_RANK], source_offset = 0, target_offset = 0;
    memcpy(shape, source->shape, (size_t)source->rank * sizeof *shape);
    for (int index = 0; index < count; index++) {
        int axis = rolls[index].axis;
        int64_t shift = rolls[index].shift, rest = shape[axis] - shift;
        bool wraps = wrapped >> index & 1;
        shape[axis] = wraps ? shift : rest;
        source_offset += wraps ? rest * source->strides[axis] : 0;
        target_offset += wraps ? 0 : shift * target->strides[axis];
    }
    vke_tensor *from = NULL, *to = NULL;
    TRY(vke_tensor_view(source, source->rank, shape, source->strides, source_offset, &from));
    vke_status status =
        vke_tensor_view(target, target->rank, shape, target->strides, target_offset, &to);
    if (status == VKE_OK)
        status = copy_into(from, to);
    vke_tensor_release(from);
    vke_tensor_release(to);
    return status;
}

static vke_status roll_pass(vke_tensor *source, int count, const struct roll *rolls,
                            vke_tensor **result)
{
    *result = NULL;
    vke_status status = tensor_allocate(vke_tensor_device(source), source->dtype, source->rank,
                                        source->shape, result);
    for (unsigned wrapped = 0; status == VKE_OK && wrapped < 1U << count; wrapped++)
        status = copy_rolled_block(source, *result, count, rolls, wrapped);
    return tensor_keep_if(status, result);
}

// One roll for each axis along which anything moves.
static vke_status gather_rolls(const vke_tensor *tensor, int count, const int64_t *shifts,
                               const int *axes, struct roll *rolls, int *roll_count)
{
    if (count < 0)
        return fail(VKE_ERROR_ARGUMENT, "roll: the count of shifts, %d, is negative", count);
    if (count > 0 && (!shifts || !axes))
        return fail(VKE_ERROR_ARGUMENT, "roll: the array of shifts or of axes is null");
    int64_t totals[VKE_MAX_RANK] = {0};
    for (int index = 0; index < count; index++) {
        int axis = axes[index];
        TRY(resolve_axis("roll", tensor->rank, &axis));
        int64_t extent = vke_tensor_size(tensor) > 0 ? tensor->shape[axis] : 1;
        totals[axis] = (totals[axis] + shifts[index] % extent + extent) % extent;
    }
    for (int axis = 0; axis < tensor->rank; axis++)
        if (totals[axis] > 0)
            rolls[(*roll_count)++] = (struct roll){axis, totals[axis]};
    return VKE_OK;
}

vke_status vke_roll(vke_tensor *tensor, int count, const int64_t *shifts, const int *axes,
                    vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    struct roll rolls[VKE_MAX_RANK] = {0};
    int roll_count = 0, done = 0;
    TRY(gather_rolls(tensor, count, shifts, axes, rolls, &roll_count));
    *result = vke_tensor_retain(tensor);
    do {
        vke_tensor *source = *result;
        int in_pass = (int)smaller(roll_count - done, ROLLED_AXES_PER_PASS);
        vke_status status = roll_pass(source, in_pass, rolls + done, result);
        vke_tensor_release(source);
        TRY(status);
        done += in_pass;
    } while (done < roll_count);
    return VKE_OK;
}

vke_status vke_pixel_shuffle(vke_tensor *tensor, int64_t factor, vke_tensor **result)
{
    BEGIN_OPERATION(tensor, result);
    if (factor < 1)
        return fail(VKE_ERROR_ARGUMENT, "pixel shuffle: the factor, %" PRId64 ", is less than 1",
                    factor);
    if (tensor->rank < 3)
        return fail(VKE_ERROR_SHAPE,
                    "pixel shuffle: the shape %s does not end in channels, height and width",
                    shape_text_of(tensor).text);
    int64_t channels = tensor->shape[tensor->rank - 3];
    if (channels % factor != 0 || channels / factor % factor != 0)
        return fail(VKE_ERROR_SHAPE,
                    "pixel shuffle: the %" PRId64
                    " channels of the shape %s are no multiple of the square of %" PRId64,
                    channels, shape_text_of(tensor).text, factor);
    struct text spec = {0};
    text_format(&spec, "...(cuv)hw->...c(hu)(wv); u=%" PRId64 "; v=%" PRId64, factor, factor);
    return run_written(&spec, 1, &tensor, result);
}

static vke_status make_grid(int count, vke_tensor *const vectors[], vke_grid_order order, int which,
                            vke_tensor **grid)
{
    struct text spec = {0};
    write_label(&spec, which);
    text_format(&spec, "->");
    for (int axis = 0; axis < count; axis++)
        write_label(&spec, order == VKE_GRID_XY && count > 1 && axis < 2 ? 1 - axis : axis);
    for (int index = 0; index < count; index++) {
        text_format(&spec, "; ");
        write_label(&spec, index);
        text_format(&spec, "=%" PRId64, vectors[index]->shape[0]);
    }
    return run_written(&spec, 1, &vectors[which], grid);
}

static vke_status make_grids(int count, vke_tensor *const vectors[], vke_grid_order order,
                             vke_tensor *grids[])
{
    if (order != VKE_GRID_XY && order != VKE_GRID_IJ)
        return fail(VKE_ERROR_ARGUMENT, "%d is not a vke_grid_order", (int)order);
    if (count < 1)
        return fail(VKE_ERROR_ARGUMENT, "meshgrid needs at least one vector");
    if (count > VKE_MAX_RANK)
        return fail(VKE_ERROR_LIMIT, "meshgrid: %d vectors are beyond the limit of %d axes", count,
                    VKE_MAX_RANK);
    vke_device *device = NULL;
    TRY(check_tensors(count, vectors, NULL, &device));
    for (int index = 0; index < count; index++)
        if (vectors[index]->rank != 1)
            return fail(VKE_ERROR_SHAPE, "meshgrid: vector %d has the shape %s, not one axis",
                        index, shape_text_of(vectors[index]).text);
    for (int index = 0; index < count; index++)
        TRY(make_grid(count, vectors, order, index, &grids[index]));
    return VKE_OK;
}

vke_status vke_meshgrid(int count, vke_tensor *const vectors[], vke_grid_order order,
                        vke_tensor *grids[])
{
    REQUIRE(grids);
    // `grids` may be `vectors`, so it is written last.
    vke_tensor *made[VKE_MAX_RANK] = {0};
    vke_status status = make_grids(count, vectors, order, made);
    for (int index = 0; index < count; index++) {
        grids[index] = index < VKE_MAX_RANK ? made[index] : NULL;
        tensor_keep_if(status, &grids[index]);
    }
    return status;
}
