#include "commands/totals.h"

#include <math.h>
#include <stdlib.h>

// Operands are converted in parts of this many elements, since a whole copy in i64 would take twice
// their memory again, and might not fit one allocation.
enum { PART_ELEMENTS = 1 << 21 };

// While the terms' magnitudes add up to less than this, a total in f32 is nearer than 2^31 to the
// truth even if it has lost all but 8 of its 24 bits.
#define MAX_ESTIMATED 0x1p38F

// One way to work a total out.
struct pass {
    struct call *call;
    const struct total *total;
    vke_dtype dtype;
    bool takes_magnitudes;
    vke_tensor *outcome; // so far
};

typedef vke_status (*pairing)(vke_tensor *left, vke_tensor *right, vke_tensor **result);

vke_dtype widest_integer(const vke_device *device)
{
    return vke_device_get_info(device)->dtypes >> VKE_I64 & 1 ? VKE_I64 : VKE_I32;
}

bool refuse_without_i64(struct call *call, const vke_device *device)
{
    const vke_device_info *info = vke_device_get_info(device);
    return refuse(call, call->head, "Unsupported dtype",
                  "the result may not fit i32, and %s (%s) has no i64", info->selector,
                  info->name) ||
           advise(call, "use `vulkan matrix cast f32` for a rounded result, `vulkan matrix einsum` "
                        "for one that wraps, or another device");
}

static vke_status convert(const struct pass *pass, vke_tensor *tensor, vke_tensor **converted)
{
    if (vke_tensor_dtype(tensor) == pass->dtype) {
        *converted = vke_tensor_retain(tensor);
        return VKE_OK;
    }
    vke_status status = vke_cast(tensor, pass->dtype, converted);
    if (status == VKE_OK && pass->takes_magnitudes)
        status = vke_einsum_into("...->...; abs(a)", 1, converted, *converted);
    return status;
}

// Replaces `*left`, which may be null, with its pairing with the converted `right`.
static vke_status join(const struct pass *pass, pairing pair, vke_tensor **left, vke_tensor *right)
{
    vke_tensor *before = *left;
    vke_tensor *converted = NULL;
    vke_status status = convert(pass, right, before ? &converted : left);
    if (status == VKE_OK && before) {
        status = pair(before, converted, left);
        vke_tensor_release(before);
    }
    vke_tensor_release(converted);
    return status;
}

static vke_status join_outcome(struct pass *pass, vke_tensor *number)
{
    return join(pass, pass->total->kind == TOTAL_PRODUCT ? vke_multiply : vke_add, &pass->outcome,
                number);
}

static bool take_whole(struct pass *pass, vke_tensor *const operands[])
{
    vke_tensor *product = NULL;
    vke_tensor *number = NULL;
    vke_status status = VKE_OK;
    for (int index = 0; status == VKE_OK && index < pass->total->count; index++)
        status = join(pass, vke_matmul, &product, operands[index]);
    if (status == VKE_OK && pass->total->kind != TOTAL_MATRIX_PRODUCT)
        status = (pass->total->kind == TOTAL_SUM ? vke_sum : vke_prod)(product, VKE_ALL_AXES, NULL,
                                                                       false, &number);
    if (status == VKE_OK)
        status = join_outcome(pass, number ? number : product);
    vke_tensor_release(number);
    vke_tensor_release(product);
    return succeeded(pass->call, status);
}

// Cutting this axis leaves the elements of each part closest together.
static int outermost_axis(const vke_tensor *tensor)
{
    const int64_t *strides = vke_tensor_strides(tensor);
    int outermost = -1;
    for (int axis = 0; axis < vke_tensor_rank(tensor); axis++)
        if (vke_tensor_shape(tensor)[axis] > 1 &&
            (outermost < 0 || llabs(strides[axis]) > llabs(strides[outermost])))
            outermost = axis;
    return outermost;
}

// One operand, or two vectors, can be cut. A longer chain is converted a factor at a time.
static bool take_in_parts(struct pass *pass, vke_tensor *const operands[])
{
    struct call *call = pass->call;
    int count = pass->total->count;
    TRY(call_goes_on(call));
    if (count > 2 || vke_tensor_size(operands[0]) <= PART_ELEMENTS)
        return take_whole(pass, operands);
    // Cuts at powers of two give most parts one shape, and so one plan.
    int axis = outermost_axis(operands[0]);
    int64_t bounds[] = {0, 1, vke_tensor_shape(operands[0])[axis]};
    while (2 * bounds[1] < bounds[2])
        bounds[1] *= 2;
    for (int side = 0; side < 2; side++) {
        vke_tensor *parts[2] = {0};
        for (int index = 0; index < count; index++)
            TRY(keep(
                call,
                vke_slice(operands[index], axis, bounds[side], bounds[side + 1], 1, &parts[index]),
                &parts[index]));
        TRY(take_in_parts(pass, parts));
    }
    return true;
}

// Writes one element of the pass's dtype.
static bool run_pass(struct pass pass, void *number)
{
    const struct total *total = pass.total;
    bool is_done =
        (!total->start || succeeded(pass.call, join_outcome(&pass, total->start))) &&
        take_in_parts(&pass, total->operands) &&
        succeeded(pass.call, vke_tensor_to_host(pass.outcome, number, vke_dtype_size(pass.dtype)));
    vke_tensor_release(pass.outcome);
    return is_done;
}

// The total in i32 is right but for a multiple of 2^32, and the total in f32 tells which.
static bool total_without_i64(struct call *call, const struct total *total, int64_t *number)
{
    float magnitude = 0;
    float estimate = 0;
    int32_t wrapped = 0;
    TRY(run_pass((struct pass){call, total, VKE_F32, .takes_magnitudes = true}, &magnitude));
    if (!(magnitude < MAX_ESTIMATED))
        return refuse_without_i64(call, vke_tensor_device(total->operands[0]));
    TRY(run_pass((struct pass){call, total, VKE_F32}, &estimate));
    TRY(run_pass((struct pass){call, total, VKE_I32}, &wrapped));
    *number = wrapped + llround(((double)estimate - wrapped) / 0x1p32) * (INT64_C(1) << 32);
    return true;
}

bool give_total(struct call *call, const struct total *total, struct value *result)
{
    *result = value_int(0);
    return widest_integer(vke_tensor_device(total->operands[0])) == VKE_I64
               ? run_pass((struct pass){call, total, VKE_I64}, &result->integer)
               : total_without_i64(call, total, &result->integer);
}
